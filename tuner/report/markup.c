#include "tuner/report/markup.h"

#include <string.h>

static void add_bytes(markup *out, const char *bytes, size_t length)
{
    for (size_t i = 0; i < length && LIST_PUSH(out->memory, &out->bytes, bytes[i]);)
        i++;
}

void markup_add(markup *out, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    const char *text = arena_format_list(out->memory, format, values);
    va_end(values);
    if (text)
        add_bytes(out, text, strlen(text));
}

const char *escaped(const markup *out, const char *text)
{
    markup safe = {.memory = out->memory};
    for (; *text; text++)
        if (strchr("&<>\"'", *text))
            markup_add(&safe, "&#%d;", *text);
        else
            add_bytes(&safe, (unsigned char)*text < ' ' && *text != '\n' && *text != '\t' ? "?" : text, 1);
    const char *whole = markup_finish(&safe);
    return whole ? whole : "";
}

void markup_element(markup *out, const char *tag, const char *text)
{
    markup_add(out, "<%s>%s</%s>", tag, escaped(out, text), tag);
}

void markup_row(markup *out, const char *tag, const char *const *cells)
{
    markup_add(out, "<tr>");
    for (; *cells; cells++)
        markup_element(out, tag, *cells);
    markup_add(out, "</tr>\n");
}

const char *markup_finish(markup *out)
{
    add_bytes(out, "", 1);
    return out->memory->exhausted ? NULL : out->bytes.items;
}

void markup_shell_word(markup *out, const char *path)
{
    const bool is_plain =
        !path[strspn(path, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_./")];
    markup word = {.memory = out->memory};
    markup_add(&word, "%s%s", is_plain ? "" : "'", *path == '-' ? "./" : "");
    for (; *path; path++)
        markup_add(&word, *path == '\'' ? "'\\%c'" : "%c", *path);
    markup_add(&word, "%s", is_plain ? "" : "'");
    const char *text = markup_finish(&word);
    markup_add(out, "%s", escaped(out, text ? text : ""));
}
