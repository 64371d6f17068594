#include "common/base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void append_cause(struct rt_error *err, const char *cause)
{
    size_t used = strlen(err->message);
    int room = (int)(sizeof err->message - used);
    snprintf(err->message + used, (size_t)room, ": %.*s", room, cause);
}

bool rt_fail(struct rt_error *err, enum rt_code code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(err->message, sizeof err->message, format, arguments);
    va_end(arguments);
    err->code = code;
    return false;
}

bool rt_fail_errno(struct rt_error *err, const char *format, ...)
{
    int number = errno;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(err->message, sizeof err->message, format, arguments);
    va_end(arguments);
    char text[128];
    append_cause(err, strerror_r(number, text, sizeof text));
    err->code = number == ENOENT ? RT_NOT_FOUND : number == ENOMEM ? RT_NO_MEMORY : RT_IO;
    return false;
}

bool rt_wrap(struct rt_error *err, const char *format, ...)
{
    struct rt_error inner = *err;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(err->message, sizeof err->message, format, arguments);
    va_end(arguments);
    append_cause(err, inner.message);
    return false;
}
