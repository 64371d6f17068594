/* common/base/log.h: one line an event, on stderr, from any thread.
 *
 * Control characters are escaped, so a name that a user chose cannot forge a line or drive a terminal. */
#pragma once

#include "common/base/error.h"

enum rt_log_format {
    RT_LOG_PLAIN, /* "rtctl: warning: ...", the default */
    RT_LOG_TEXT,  /* with the time and level, for daemons */
    RT_LOG_JSON,  /* one object a line: time, level, program, message */
};
enum rt_log_level { RT_LOG_INFO, RT_LOG_WARNING, RT_LOG_ERROR };

/* Call before starting threads. */
void rt_log_set_format(enum rt_log_format format);
void rt_log(enum rt_log_level level, const char *format, ...) RT_PRINTF(2, 3);

#define rt_log_info(...) rt_log(RT_LOG_INFO, __VA_ARGS__)
#define rt_log_warning(...) rt_log(RT_LOG_WARNING, __VA_ARGS__)
#define rt_log_error(...) rt_log(RT_LOG_ERROR, __VA_ARGS__)
