#include "common/status.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* Drops a UTF-8 sequence that lost its end to a cut. */
static void drop_broken_tail(char *text)
{
    size_t end = strlen(text), start = end;
    while (start > 0 && ((unsigned char)text[start - 1] & 0xC0) == 0x80)
        start--;
    if (start == 0)
        return;
    const unsigned char lead = (unsigned char)text[--start];
    const size_t needed = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : lead >= 0xC0 ? 2 : 1;
    if (end - start < needed)
        text[start] = '\0';
}

void text_format_list(char *text, size_t size, const char *format, va_list arguments)
{
    if (vsnprintf(text, size, format, arguments) < 0)
        text[0] = '\0';
    drop_broken_tail(text);
    for (char *at = text; *at; at++)
        if ((unsigned char)*at < ' ' || *at == 0x7F)
            *at = '?';
}

void text_format(char *text, size_t size, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_format_list(text, size, format, arguments);
    va_end(arguments);
}

void message_set(message *why, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_format_list(why->text, sizeof why->text, format, arguments);
    va_end(arguments);
}

void message_append(message *why, const char *format, ...)
{
    const size_t used = strlen(why->text);
    va_list arguments;
    va_start(arguments, format);
    text_format_list(why->text + used, sizeof why->text - used, format, arguments);
    va_end(arguments);
}

void message_prepend(message *why, const char *format, ...)
{
    const message rest = *why;
    va_list arguments;
    va_start(arguments, format);
    text_format_list(why->text, sizeof why->text, format, arguments);
    va_end(arguments);
    message_append(why, "%s", rest.text);
}
