#include "models/parsing/files.h"

#include <ctype.h>
#include <errno.h>
#include <iconv.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static status keep_file(file_set *set, const char *path, byte_run content, message *why)
{
    const source_file file = {.path = arena_copy_text(&set->memory, path, strlen(path)),
                              .bytes = content.bytes,
                              .length = content.length};
    return file.path && file.bytes && LIST_PUSH(&set->memory, &set->files, file) ? STATUS_OK
                                                                                 : OUT_OF_MEMORY(why);
}

status files_add(file_set *set, const char *path, const void *bytes, size_t length, message *why)
{
    return keep_file(set, path, (byte_run){arena_copy_text(&set->memory, bytes, length), length}, why);
}

/* A regular file is read into one piece of its size. A pipe has none, so its piece grows. */
static status add_stream(file_set *set, const char *path, FILE *stream, message *why)
{
    struct stat about;
    size_t room =
        fstat(fileno(stream), &about) == 0 && about.st_size > 0 ? (size_t)about.st_size + 1 : 1 << 16;
    byte_run content = {0};
    for (bool is_too_large = room > (size_t)FILE_LIMIT_BYTES + 1; !feof(stream); room *= 2) {
        if (is_too_large || content.length > FILE_LIMIT_BYTES)
            return BAD_INPUT(why, "%s is over the limit of %d MiB", path, FILE_LIMIT_BYTES >> 20);
        room = room > FILE_LIMIT_BYTES ? (size_t)FILE_LIMIT_BYTES + 1 : room;
        char *larger = arena_take(&set->memory, room + 1, 1);
        if (!larger)
            return OUT_OF_MEMORY(why);
        content.bytes = content.bytes ? memcpy(larger, content.bytes, content.length) : larger;
        content.length += fread(content.bytes + content.length, 1, room - content.length, stream);
        if (ferror(stream))
            return BAD_INPUT(why, "cannot read %s: %s", path, strerror(errno));
    }
    return keep_file(set, path, content, why);
}

static status find_file(file_set *set, const char *path, source_file **found, message *why)
{
    for (*found = set->files.items; *found < LIST_END(&set->files); ++*found)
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

/* Without a place for the text it only checks that the bytes are in this encoding. */
static bool convert(byte_run from, const char *encoding, byte_run *text)
{
    iconv_t converter = iconv_open("UTF-8", encoding);
    if (converter == (iconv_t)-1) // NOLINT(performance-no-int-to-ptr): iconv's way to fail
        return false;
    char discarded[1 << 14], *out;
    bool is_converted;
    do {
        out = text ? text->bytes : discarded;
        size_t room = text ? 3 * from.length : sizeof discarded;
        is_converted = iconv(converter, &from.bytes, &from.length, &out, &room) != (size_t)-1;
    } while (!is_converted && errno == E2BIG && !text);
    (void)iconv_close(converter);
    if (text)
        text->length = (size_t)(out - text->bytes);
    return is_converted;
}

/* One line ending, a plain space for the no-break space that editors and spreadsheets put in, and none of a
 * terminal's colours. */
static size_t tidy(char *text, size_t length)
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
        } else if (in[0] == '\x1B' && in[1] == '[') {
            in += 2 + strspn(in + 2, "0123456789;?");
            in += isalpha((unsigned char)*in) != 0;
        } else {
            *out++ = *in++;
        }
    }
    *out = '\0';
    return (size_t)(out - text);
}

/* Protobuf begins with control characters, and spells out the names of attributes. A trace that is cut short
 * may have only its metadata, which names the schema, or begins with a version such as "0.0.4". */
static bool is_chakra_trace(byte_run content)
{
    static const char *const marks[] = {"comm_size", "is_cpu_op", "-chakra.", "\n\0050.0."};
    bool has_control = false;
    for (size_t i = 0; i < 8 && i < content.length; i++)
        has_control |= (unsigned char)content.bytes[i] < '\t' || content.bytes[i] == '\x12';
    for (int i = 0; has_control && i < COUNT_OF(marks); i++)
        if (memmem(content.bytes, content.length, marks[i], strlen(marks[i])))
            return true;
    return false;
}

static status refuse_binary(const char *path, byte_run content, message *why)
{
    if (strncmp(content.bytes, "SQLite format", strlen("SQLite format")) == 0)
        return BAD_INPUT(why, "%s is a database; 'rocetune report --db' reads those", path);
    return BAD_INPUT(why, "%s is not a text file; expected UTF-8, or UTF-16 with a byte-order mark", path);
}

/* UTF-8 is tidied where it lies, so that a large file takes its size only once. */
static status decode(source_file *file, arena *memory, message *why)
{
    byte_run content = {file->bytes, file->length};
    if (gzip_recognises(file->bytes, file->length)) {
        const status code = gzip_unpack(file->bytes, file->length, FILE_LIMIT_BYTES, memory, &content, why);
        if (code == STATUS_BAD_INPUT)
            message_prepend(why, "%s ", file->path);
        TRY(code);
    }
    if (is_chakra_trace(content)) {
        file->binary = content;
        file->text = "";
        return STATUS_OK;
    }
    const bool is_utf16 =
        strncmp(content.bytes, "\xFF\xFE", 2) == 0 || strncmp(content.bytes, "\xFE\xFF", 2) == 0;
    byte_run text = content;
    if (is_utf16 || !convert(content, "UTF-8", NULL)) {
        text.bytes = arena_take(memory, 3 * content.length + 1, 1);
        if (!text.bytes)
            return OUT_OF_MEMORY(why);
        if (!convert(content, is_utf16 ? "UTF-16" : "CP1252", &text))
            return refuse_binary(file->path, content, why);
    }
    if (memchr(text.bytes, '\0', text.length) || (text.length > 0 && (unsigned char)text.bytes[0] < '\t'))
        return refuse_binary(file->path, content, why);
    text.length = tidy(text.bytes, text.length);
    file->length = text.bytes == file->bytes ? text.length : file->length;
    file->text = text.bytes;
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
    source_file *found;
    TRY(find_file(set, joined, &found, why));
    if (!found->text)
        TRY(decode(found, &set->memory, why));
    *file = (text_file){found->path, found->text, found->binary};
    return STATUS_OK;
}

bool files_have(const file_set *set, const char *path)
{
    for (const source_file *each = set->files.items; each < LIST_END(&set->files); each++)
        if (strcmp(each->path, path) == 0)
            return true;
    return !set->is_sealed && access(path, F_OK) == 0;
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

void warnings_note(warnings *list, const char *format, ...)
{
    message note = {"there are more warnings than these"};
    va_list values;
    va_start(values, format);
    if (list->notes.count < MAX_WARNINGS)
        text_format_list(note.text, sizeof note.text, format, values);
    va_end(values);
    if (list->notes.count <= MAX_WARNINGS)
        (void)LIST_PUSH(list->memory, &list->notes, note);
}

bool text_has_near_start(const text_file *file, const char *const *parts)
{
    const size_t length = strnlen(file->text, 1 << 16);
    while (*parts && !memmem(file->text, length, *parts, strlen(*parts)))
        parts++;
    return *parts != NULL;
}

bool text_has_line_starting(const text_file *file, const char *start)
{
    for (line_cursor cursor = lines_of(file); lines_next(&cursor);)
        if (strncasecmp(cursor.start, start, strlen(start)) == 0)
            return true;
    return false;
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

int line_at(const char *text, size_t offset)
{
    int line = 1;
    for (size_t i = 0; i < offset && text[i]; i++)
        line += text[i] == '\n';
    return line;
}

status in_file(status code, const char *path, message *why)
{
    if (code == STATUS_BAD_INPUT)
        message_prepend(why, "%s: ", path);
    return code;
}

status at_line(status code, const char *path, int line, message *why)
{
    if (code == STATUS_BAD_INPUT)
        message_prepend(why, "%s:%d: ", path, line);
    return code;
}
