#include "core/base/buf.h"

#include <stdio.h>

enum { FIRST_CAPACITY = 64 };

void buf_grow(Buf *buf, size_t extra)
{
    if (extra > SIZE_MAX / 4)
        out_of_memory();
    size_t cap = MAX(buf->len + extra + 1, buf->cap ? buf->cap * 2 : FIRST_CAPACITY);
    buf->ptr = buf->arena ? arena_grow(buf->arena, buf->ptr, buf->cap, cap) : heap_resize(buf->ptr, cap, 1);
    buf->cap = cap;
}

void buf_free(Buf *buf)
{
    if (!buf->arena)
        free(buf->ptr);
    *buf = (Buf){.arena = buf->arena};
}

Str buf_finish(Buf *buf)
{
    *buf_reserve(buf, 0) = '\0';
    return buf_str(buf);
}

void buf_add_repeated(Buf *buf, char c, size_t count)
{
    memset(buf_reserve(buf, count), c, count);
    buf->len += count;
}

void buf_add_uint(Buf *buf, uint64_t value)
{
    char digits[20], *end = digits + sizeof digits, *start = end;
    do
        *--start = (char)('0' + value % 10);
    while (value /= 10);
    buf_add(buf, str_between(start, end));
}

void buf_add_int(Buf *buf, int64_t value)
{
    if (value < 0)
        buf_add_byte(buf, '-');
    buf_add_uint(buf, value < 0 ? 0 - (uint64_t)value : (uint64_t)value);
}

void buf_add_hex(Buf *buf, Str bytes)
{
    static const char digits[] = "0123456789abcdef";
    for (size_t i = 0; i < bytes.len; i++) {
        buf_add_byte(buf, digits[(unsigned char)bytes.ptr[i] >> 4]);
        buf_add_byte(buf, digits[bytes.ptr[i] & 0xf]);
    }
}

void buf_vprintf(Buf *buf, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    char *end = buf_reserve(buf, 0);
    size_t room = buf->cap - buf->len;
    int needed = vsnprintf(end, room, format, arguments);
    if (needed < 0)
        out_of_memory();
    if ((size_t)needed >= room)
        vsnprintf(buf_reserve(buf, (size_t)needed), (size_t)needed + 1, format, again);
    buf->len += (size_t)needed;
    va_end(again);
}

void buf_printf(Buf *buf, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    buf_vprintf(buf, format, arguments);
    va_end(arguments);
}
