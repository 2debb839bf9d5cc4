#include "core/base/error.h"

#include <errno.h>
#include <stdio.h>

#include "core/base/ascii.h"

bool error_vset(Error *err, const char *format, va_list arguments)
{
    if (!err)
        return false;
    char text[ERROR_CAPACITY];  // An argument may be the message that this one replaces.
    if (vsnprintf(text, sizeof text, format, arguments) >= (int)sizeof text)
        memcpy(text + sizeof text - sizeof "...", "...", sizeof "...");
    memcpy(err->message, text, strlen(text) + 1);
    err->line = err->column = 0;
    return false;
}

bool error_set(Error *err, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    error_vset(err, format, arguments);
    va_end(arguments);
    return false;
}

bool error_at(Error *err, uint32_t line, uint32_t column, const char *format, ...)
{
    if (!err)
        return false;
    va_list arguments;
    va_start(arguments, format);
    error_vset(err, format, arguments);
    va_end(arguments);
    err->line = line;
    err->column = column;
    return false;
}

bool error_wrap(Error *err, const char *format, ...)
{
    if (!err)
        return false;
    Error context;
    va_list arguments;
    va_start(arguments, format);
    error_vset(&context, format, arguments);
    va_end(arguments);
    return error_at(err, err->line, err->column, "%s: %s", context.message, err->message);
}

bool error_errno(Error *err, const char *format, ...)
{
    const char *reason = strerror(errno);
    Error context;
    va_list arguments;
    va_start(arguments, format);
    error_vset(&context, format, arguments);
    va_end(arguments);
    // Go's texts for these are the C library's, in lower case.
    return error_set(err, "%s: %c%s", context.message, ascii_to_lower(reason[0]), reason + 1);
}
