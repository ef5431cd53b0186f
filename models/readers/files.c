#include "models/readers/files.h"

#include <errno.h>
#include <iconv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

status files_add(file_set *set, const char *path, const void *bytes, size_t length, message *why)
{
    const source_file file = {arena_copy_text(&set->memory, path, strlen(path)),
                              arena_copy_text(&set->memory, bytes, length), length};
    if (!file.path || !file.bytes || !LIST_PUSH(&set->memory, &set->files, file))
        return OUT_OF_MEMORY(why);
    return STATUS_OK;
}

/* Reads to the end without asking for the size first, so that pipes work too. */
static status add_stream(file_set *set, const char *path, FILE *stream, message *why)
{
    char *bytes = NULL;
    size_t length = 0;
    status code = STATUS_OK;
    for (size_t capacity = 1 << 16; code == STATUS_OK && !feof(stream); capacity *= 2) {
        const size_t room = capacity > FILE_LIMIT_BYTES ? (size_t)FILE_LIMIT_BYTES + 1 : capacity;
        char *larger = realloc(bytes, room);
        if (!larger) {
            code = OUT_OF_MEMORY(why);
            break;
        }
        bytes = larger;
        length += fread(bytes + length, 1, room - length, stream);
        if (ferror(stream))
            code = BAD_INPUT(why, "cannot read %s: %s", path, strerror(errno));
        else if (length > FILE_LIMIT_BYTES)
            code = BAD_INPUT(why, "%s is over the limit of %d MiB", path, FILE_LIMIT_BYTES >> 20);
    }
    if (code == STATUS_OK)
        code = files_add(set, path, bytes, length, why);
    free(bytes);
    return code;
}

static status find_file(file_set *set, const char *path, const source_file **found, message *why)
{
    for (*found = set->files.items; *found < set->files.items + set->files.count; ++*found)
        if (strcmp((*found)->path, path) == 0)
            return STATUS_OK;
    if (set->is_sealed)
        return BAD_INPUT(why, "%s is not among the stored files", path);

    FILE *stream = fopen(path, "rbe");
    if (!stream)
        return BAD_INPUT(why, "cannot open %s: %s", path, strerror(errno));
    const status code = add_stream(set, path, stream, why);
    (void)fclose(stream);
    TRY(code);
    *found = &set->files.items[set->files.count - 1];
    return STATUS_OK;
}

static bool convert(const source_file *file, const char *encoding, char *text, size_t *length)
{
    iconv_t converter = iconv_open("UTF-8", encoding);
    if (converter == (iconv_t)-1) // NOLINT(performance-no-int-to-ptr): iconv's way to fail
        return false;
    char *in = (char *)file->bytes, *out = text;
    size_t in_left = file->length, out_left = 3 * file->length;
    const bool converted = iconv(converter, &in, &in_left, &out, &out_left) != (size_t)-1;
    (void)iconv_close(converter);
    *length = (size_t)(out - text);
    return converted;
}

/* One line ending, and a plain space for the no-break space that editors and spreadsheets put in. */
static void tidy(char *text, size_t length)
{
    const char *in = text + (length >= 3 && memcmp(text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0),
               *end = text + length;
    char *out = text;
    while (in < end) {
        if (*in == '\r') {
            in += in + 1 < end && in[1] == '\n' ? 2 : 1;
            *out++ = '\n';
        } else if (in + 1 < end && memcmp(in, "\xC2\xA0", 2) == 0) {
            in += 2;
            *out++ = ' ';
        } else {
            *out++ = *in++;
        }
    }
    *out = '\0';
}

static status decode(const source_file *file, arena *memory, const char **decoded, message *why)
{
    char *text = arena_take(memory, 3 * file->length + 1, 1);
    if (!text)
        return OUT_OF_MEMORY(why);
    const bool is_utf16 = file->length >= 2 && (memcmp(file->bytes, "\xFF\xFE", 2) == 0 ||
                                                memcmp(file->bytes, "\xFE\xFF", 2) == 0);
    size_t length = 0;
    const bool is_text =
        is_utf16 ? convert(file, "UTF-16", text, &length)
                 : convert(file, "UTF-8", text, &length) || convert(file, "CP1252", text, &length);
    if (!is_text || memchr(text, '\0', length))
        return BAD_INPUT(why, "%s is not a text file; expected UTF-8, or UTF-16 with a byte-order mark",
                         file->path);
    tidy(text, length);
    *decoded = text;
    return STATUS_OK;
}

const char *files_locate(arena *memory, const char *beside, const char *path)
{
    const char *slash = beside && path[0] != '/' ? strrchr(beside, '/') : NULL;
    const size_t folder_length = slash ? (size_t)(slash + 1 - beside) : 0;
    char *joined = arena_take(memory, folder_length + strlen(path) + 1, 1);
    if (!joined)
        return NULL;
    if (slash)
        memcpy(joined, beside, folder_length);
    memcpy(joined + folder_length, path, strlen(path) + 1);
    return joined;
}

status files_read(file_set *set, const char *beside, const char *path, text_file *file, message *why)
{
    const char *joined = files_locate(&set->memory, beside, path);
    if (!joined)
        return OUT_OF_MEMORY(why);
    const source_file *found;
    TRY(find_file(set, joined, &found, why));
    file->path = found->path;
    return decode(found, &set->memory, &file->text, why);
}

void files_release(file_set *set)
{
    arena_release(&set->memory);
    *set = (file_set){0};
}

status warnings_add(warnings *list, const message *note, message *why)
{
    return LIST_PUSH(list->memory, &list->notes, *note) ? STATUS_OK : OUT_OF_MEMORY(why);
}

bool lines_next(line_cursor *cursor)
{
    if (*cursor->rest == '\0')
        return false;
    cursor->start = cursor->rest;
    cursor->length = strcspn(cursor->start, "\n");
    cursor->rest = cursor->start + cursor->length + (cursor->start[cursor->length] == '\n');
    cursor->number++;
    return true;
}

status at_line(status code, const char *path, int line, message *why)
{
    if (code == STATUS_BAD_INPUT)
        message_prepend(why, "%s:%d: ", path, line);
    return code;
}
