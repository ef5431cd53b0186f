#include "tests/support/scratch.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

arena test_memory;

static char *folder;

int scratch_enter(void **state)
{
    (void)state;
    const char *parent = getenv("TMPDIR");
    folder = formatted("%s/rocetune-test-XXXXXX", parent ? parent : "/tmp");
    return mkdtemp(folder) && setenv("XDG_STATE_HOME", folder, 1) == 0 ? chdir(folder) : -1;
}

static int remove_entry(const char *path, const struct stat *about, int kind, struct FTW *place)
{
    (void)about, (void)kind, (void)place;
    return remove(path);
}

int scratch_leave(void **state)
{
    (void)state;
    const int code = chdir("/") | nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    arena_release(&test_memory);
    return code;
}

char *formatted(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    char *text = arena_format_list(&test_memory, format, values);
    va_end(values);
    require(text);
    return text;
}

void write_bytes(const char *path, const void *bytes, size_t length)
{
    FILE *stream = fopen(path, "wb");
    require(stream);
    require(fwrite(bytes, 1, length, stream) == length);
    require(fclose(stream) == 0);
}

void write_text(const char *path, const char *text)
{
    write_bytes(path, text, strlen(text));
}

char *read_whole(const char *path, size_t *length)
{
    FILE *stream = fopen(path, "rb");
    require(stream && fseek(stream, 0, SEEK_END) == 0);
    const size_t size = (size_t)ftell(stream);
    char *bytes = arena_take(&test_memory, size + 1, 1);
    require(bytes && fseek(stream, 0, SEEK_SET) == 0 && fread(bytes, 1, size, stream) == size);
    require(fclose(stream) == 0);
    if (length)
        *length = size;
    return bytes;
}

bool file_exists(const char *path)
{
    return access(path, F_OK) == 0;
}
