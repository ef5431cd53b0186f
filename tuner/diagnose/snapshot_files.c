#include "tuner/diagnose/snapshot_files.h"

#include "models/readers/catalog/catalog.h"
#include "models/readers/topology/cabling_files.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

typedef struct {
    snapshot *taken;
    text_files *cabling_files;
    size_t root_length;
    int file_count, unread_count;
    message first_unread; /* or what is wrong with it */
} loader;

static status keep_cabling(loader *self, const text_file *file, message *why)
{
    arena *memory = self->taken->noticed->memory;
    if (!self->cabling_files)
        return STATUS_OK;
    const text_file kept = {.path = arena_copy_text(memory, file->path, strlen(file->path)),
                            .text = arena_copy_text(memory, file->text, strlen(file->text))};
    return kept.path && kept.text && LIST_PUSH(memory, self->cabling_files, kept) ? STATUS_OK
                                                                                  : OUT_OF_MEMORY(why);
}

/* A copy of sysfs has many files of counters that say nothing about congestion. */
static status read_file(loader *self, file_set *files, const char *path, const char *name, message *why)
{
    text_file file;
    const int earlier_count = self->taken->readings.count;
    TRY(files_read(files, NULL, path, &file, why));
    TRY(counters_read(&file, name, self->taken, why));
    if (self->taken->readings.count > earlier_count || strstr(name, "counters/"))
        return STATUS_OK;
    const file_format *format = format_of(&file);
    if (format && *name && format_is_cabling(format))
        return keep_cabling(self, &file, why);
    if (self->unread_count++ == 0)
        message_set(&self->first_unread, "%s%s%s", path,
                    format && format != &counters_format ? ", which is " : "",
                    format && format != &counters_format ? format->title : "");
    return STATUS_OK;
}

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.' && strcmp(entry->d_name, "Thumbs.db") != 0 &&
           strcmp(entry->d_name, "__MACOSX") != 0;
}

static status load(loader *self, const char *path, int depth, message *why);

static status load_folder(loader *self, const char *path, int depth, message *why)
{
    struct dirent **entries;
    if (depth == MAX_SNAPSHOT_DEPTH)
        return BAD_INPUT(why, "%s: a snapshot may be %d folders deep", path, MAX_SNAPSHOT_DEPTH);
    const int count = scandir(path, &entries, is_visible, versionsort);
    if (count < 0)
        return errno == ENOMEM ? OUT_OF_MEMORY(why)
                               : BAD_INPUT(why, "cannot read %s: %s", path, strerror(errno));
    arena paths = {0};
    self->file_count += count;
    status code = self->file_count > MAX_SNAPSHOT_FILES
                      ? BAD_INPUT(why, "%s: a snapshot may have %d files", path, MAX_SNAPSHOT_FILES)
                      : STATUS_OK;
    for (int i = 0; i < count; i++) {
        const char *inner = arena_format(&paths, "%s%s%s", path, path[strlen(path) - 1] == '/' ? "" : "/",
                                         entries[i]->d_name);
        if (code == STATUS_OK)
            code = inner ? load(self, inner, depth + 1, why) : OUT_OF_MEMORY(why);
        free(entries[i]);
    }
    free(entries);
    arena_release(&paths);
    return code;
}

static status load(loader *self, const char *path, int depth, message *why)
{
    struct stat about;
    if (stat(path, &about) != 0)
        return BAD_INPUT(why, "cannot open %s: %s", path, strerror(errno));
    if (S_ISDIR(about.st_mode))
        return load_folder(self, path, depth, why);
    if (depth > 0 && !S_ISREG(about.st_mode))
        return STATUS_OK;
    if (about.st_size > COUNTERS_LIMIT_BYTES)
        return BAD_INPUT(why, "%s is over the limit of %d MiB for a file of counters", path,
                         COUNTERS_LIMIT_BYTES >> 20);
    file_set files = {0};
    const char *name = path + self->root_length;
    const status code = read_file(self, &files, path, name + (*name == '/'), why);
    files_release(&files);
    return code;
}

status snapshot_load(const char *path, snapshot *taken, text_files *cabling_files, message *why)
{
    loader self = {taken, cabling_files, .root_length = strlen(path)};
    TRY(load(&self, path, 0, why));
    bool has_counters = false;
    for (int i = 0; i < taken->readings.count && !has_counters; i++)
        has_counters = taken->readings.items[i].id < COUNTER_COUNT;
    if (!has_counters)
        return BAD_INPUT(
            why,
            "found no counters of RoCE traffic in %s; expected the output of ethtool -S, rdma statistic, "
            "grep -r . in hw_counters, a switch's PFC, queue or interface counters, or Prometheus text",
            self.file_count == 0 && self.unread_count > 0 ? self.first_unread.text : path);
    if (self.unread_count == 1)
        warnings_note(taken->noticed, "No counters were found in %s.", self.first_unread.text);
    else if (self.unread_count > 1)
        warnings_note(taken->noticed, "No counters were found in %d files, such as %s.", self.unread_count,
                      self.first_unread.text);
    return counters_settle(taken, why);
}
