#include "tuner/cli/output_file.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdbool.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool begins_with(const char *path, const char *mark)
{
    FILE *stream = fopen(path, "rbe");
    while (stream && *mark && fgetc(stream) == (unsigned char)*mark)
        mark++;
    return stream && fclose(stream) == 0 && !*mark;
}

status output_check(const char *path, const char *mark, message *why)
{
    struct stat about;
    char folder[PATH_MAX];
    if (strcmp(path, "-") == 0)
        return STATUS_OK;
    text_format(folder, sizeof folder, "%s", path);
    if (stat(path, &about) != 0)
        return errno == ENOENT && access(dirname(folder), W_OK) == 0
                   ? STATUS_OK
                   : BAD_INPUT(why, "cannot write %s: %s", path, strerror(errno));
    if (S_ISDIR(about.st_mode))
        return BAD_INPUT(why, "%s is a folder; name a file", path);
    if (S_ISREG(about.st_mode) && about.st_size > 0 && !(mark && begins_with(path, mark)))
        return BAD_INPUT(why, "%s exists%s; remove it, or name another file", path,
                         mark ? ", and is not an earlier output of this kind" : "");
    return STATUS_OK;
}

static status write_and_close(FILE *stream, const char *path, output_writer write, const void *context,
                              message *why)
{
    if (!stream)
        return BAD_INPUT(why, "cannot write %s: %s", path, strerror(errno));
    const status code = write(stream, context, why);
    const bool had_error = ferror(stream);
    if (fclose(stream) != 0 || had_error)
        return FAIL(STATUS_FAILED, why, "cannot write %s: %s", path, strerror(errno));
    return code;
}

status output_write(const char *path, const char *mark, output_writer write, const void *context,
                    message *why)
{
    struct stat about;
    TRY(output_check(path, mark, why));
    if (strcmp(path, "-") == 0)
        return write(stdout, context, why);
    if (lstat(path, &about) == 0 && !S_ISREG(about.st_mode))
        return write_and_close(fopen(path, "we"), path, write, context, why);

    char draft[PATH_MAX + 32];
    text_format(draft, sizeof draft, "%s.%ld.part", path, (long)getpid());
    status code = write_and_close(fopen(draft, "wxe"), path, write, context, why);
    if (code == STATUS_OK && rename(draft, path) != 0)
        code = FAIL(STATUS_FAILED, why, "cannot write %s: %s", path, strerror(errno));
    if (code != STATUS_OK)
        (void)remove(draft);
    return code;
}

status output_text(FILE *stream, const void *text, message *why)
{
    return fputs(text, stream) >= 0
               ? STATUS_OK
               : FAIL(STATUS_FAILED, why, "cannot write the output: %s", strerror(errno));
}
