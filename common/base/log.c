#include "common/base/log.h"

#include "common/base/clock.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

/* Lines are built on the stack, because running out of memory is logged too. */
enum { MESSAGE_BYTES = 2048, ESCAPE_BYTES_MAX = 6 };

static enum rt_log_format log_format;

void rt_log_set_format(enum rt_log_format format)
{
    log_format = format;
}

static void escape(char *out, const char *text)
{
    bool json = log_format == RT_LOG_JSON;
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        if (*at < ' ' || *at == 0x7f) {
            out += snprintf(out, ESCAPE_BYTES_MAX + 1, json ? "\\u%04x" : "\\x%02x", *at);
            continue;
        }
        if (json && (*at == '"' || *at == '\\')) {
            *out++ = '\\';
        }
        *out++ = (char)*at;
    }
    *out = 0;
}

void rt_log(enum rt_log_level level, const char *format, ...)
{
    static const char *const level_names[] = {"info", "warning", "error"};
    char raw[MESSAGE_BYTES], message[MESSAGE_BYTES * ESCAPE_BYTES_MAX];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(raw, sizeof raw, format, arguments);
    va_end(arguments);
    escape(message, raw);

    const char *program = program_invocation_short_name;
    if (log_format == RT_LOG_PLAIN) {
        fprintf(stderr, "%s: %s%s\n", program, level == RT_LOG_WARNING ? "warning: " : "", message);
        return;
    }
    uint64_t now_ms = rt_unix_ms();
    time_t seconds = (time_t)(now_ms / 1000);
    struct tm calendar;
    char stamp[32];
    strftime(stamp, sizeof stamp, "%FT%T", gmtime_r(&seconds, &calendar));
    fprintf(stderr,
            log_format == RT_LOG_JSON
                ? "{\"time\":\"%s.%03uZ\",\"level\":\"%s\",\"program\":\"%s\",\"message\":\"%s\"}\n"
                : "%s.%03uZ %s %s: %s\n",
            stamp, (unsigned)(now_ms % 1000), level_names[level], program, message);
}
