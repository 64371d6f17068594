/* common/base/error.h: the one way to report an error.
 *
 * A fallible function returns bool (or NULL) and takes the error last. The code is for programs, the message for a
 * person: what, where, and what was expected. Inner layers add context; only the outermost prints. */
#pragma once

#include <stdbool.h>

#define RT_PRINTF(format_index, first_index) __attribute__((format(printf, format_index, first_index)))

/* These numbers travel over the wire: append, never renumber. */
enum rt_code { RT_INVALID = 1, RT_NOT_FOUND, RT_IO, RT_PROTOCOL, RT_NO_MEMORY, RT_LIMIT, RT_REFUSED, RT_CANCELLED };

struct rt_error {
    enum rt_code code;
    char message[1024];
};

/* All three return false. */
bool rt_fail(struct rt_error *err, enum rt_code code, const char *format, ...) RT_PRINTF(3, 4);
/* Takes the code from errno, and appends ": " and errno's text. */
bool rt_fail_errno(struct rt_error *err, const char *format, ...) RT_PRINTF(2, 3);
/* Puts "context: " in front of the message. */
bool rt_wrap(struct rt_error *err, const char *format, ...) RT_PRINTF(2, 3);
