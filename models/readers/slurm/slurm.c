#include "models/readers/slurm/slurm.h"

#include "models/parsing/names.h"
#include "models/parsing/words.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_HOSTS = FABRIC_MAX_NODES, MAX_NAME_BYTES = 255, MAX_BRACKETS = 4 };

/* ---- Lists of hosts ---- */

/* `rest` ends at `end`, and may have more brackets. */
static status expand_name(const char *start, const char *rest, const char *end, int depth, arena *memory,
                          text_list *names, message *why)
{
    const char *open = memchr(rest, '[', (size_t)(end - rest)),
               *close = open ? memchr(open, ']', (size_t)(end - open)) : NULL;
    if (strlen(start) + (size_t)((open ? open : end) - rest) > MAX_NAME_BYTES || depth > MAX_BRACKETS ||
        names->count == MAX_HOSTS)
        return BAD_INPUT(why, "expected at most %d hosts, with names of at most %d bytes", MAX_HOSTS,
                         MAX_NAME_BYTES);
    if (!open)
        return LIST_PUSH(memory, names, arena_format(memory, "%s%.*s", start, (int)(end - rest), rest)) &&
                       !memory->exhausted
                   ? STATUS_OK
                   : OUT_OF_MEMORY(why);
    for (const char *at = open; at != close;) {
        char *after, longer[2 * MAX_NAME_BYTES];
        const int width = (int)strspn(at + 1, "0123456789");
        const long first = strtol(at + 1, &after, 10),
                   last = *after == '-' && isdigit((unsigned char)after[1]) ? strtol(after + 1, &after, 10)
                                                                            : first;
        if (!close || width == 0 || width > 9 || last < first || !strchr(",]", *after))
            return BAD_INPUT(
                why,
                "'%.*s' is no whole list of hosts, such as gpu[01-04,09]; squeue cuts long ones unless its format ends with %%N or %%R",
                (int)lesser((double)(end - rest), 80), rest);
        for (long number = first; number <= last; number++) {
            text_format(longer, sizeof longer, "%s%.*s%0*ld", start, (int)(open - rest), rest, width, number);
            TRY(expand_name(longer, close + 1, end, depth + 1, memory, names, why));
        }
        at = after;
    }
    return STATUS_OK;
}

status slurm_expand(const char *list, arena *memory, text_list *names, message *why)
{
    for (list += strspn(list, ", \t\n"); *list; list += strspn(list, ", \t\n")) {
        const char *end = list + strcspn(list, "[, \t\n");
        while (*end == '[') {
            end += strcspn(end, "]\n");
            end += strcspn(end, "[, \t\n");
        }
        TRY(expand_name("", list, end, 0, memory, names, why));
        list = end;
    }
    return STATUS_OK;
}

/* ---- Jobs ---- */

typedef struct {
    const char *id, *name, *hosts;
} slurm_job;

typedef LIST_OF(slurm_job) job_list;

static const char *word_from(const char *start, arena *memory)
{
    const char *word = arena_copy_text(memory, start, strcspn(start, " \t\n"));
    return word ? word : "";
}

/* " NodeList=" and not "ReqNodeList=". */
static const char *field_of(const char *record, const char *end, const char *key, arena *memory)
{
    for (const char *at = record; (at = memmem(at, (size_t)(end - at), key, strlen(key))) != NULL; at++)
        if (at == record || isspace((unsigned char)at[-1]))
            return word_from(at + strlen(key), memory);
    return "";
}

static void read_scontrol(const text_file *file, arena *memory, job_list *jobs)
{
    for (const char *record = strstr(file->text, "JobId="), *next; record; record = next) {
        for (next = strstr(record + 1, "JobId="); next && !isspace((unsigned char)next[-1]);)
            next = strstr(next + 1, "JobId=");
        const char *end = next ? next : record + strlen(record);
        (void)LIST_PUSH(memory, jobs,
                        (slurm_job){field_of(record, end, "JobId=", memory),
                                    field_of(record, end, "JobName=", memory),
                                    field_of(record, end, "NodeList=", memory)});
    }
}

static int column_of(const word_line *header, const char *const *names)
{
    for (int i = 0; i < header->count; i++)
        if (names_find(names, header->of[i]) >= 0)
            return i;
    return -1;
}

/* A job's name may have spaces, so the hosts are counted from the end of the row. A row may be longer than a
 * word_line holds. */
static status read_squeue(word_line *line, arena *memory, job_list *jobs, message *why)
{
    const int id = column_of(line, KEYS("JOBID")), name = column_of(line, KEYS("NAME"));
    const int from_end = line->count - column_of(line, KEYS("NODELIST", "NODELIST(REASON)"));
    while (words_next(line, false)) {
        if (line->cursor.length >= LINE_MAX_BYTES)
            return BAD_WORDS(line, why,
                             "this row has more than %d bytes; 'scontrol show job' has no such limit",
                             LINE_MAX_BYTES - 1);
        if (line->count >= from_end && line->count > id && line->count > name &&
            !strchr(line->of[line->count - 1], ')'))
            (void)LIST_PUSH(memory, jobs,
                            (slurm_job){id < 0 ? "" : word_from(line->of[id], memory),
                                        name < 0 ? "" : word_from(line->of[name], memory),
                                        word_from(line->of[line->count - from_end], memory)});
    }
    return STATUS_OK;
}

static bool finds_header(word_line *line, const text_file *file)
{
    enum { MOST_TITLE_LINES = 10 };
    for (words_open(line, file); line->cursor.number < MOST_TITLE_LINES && words_next(line, false);)
        if (column_of(line, KEYS("NODELIST", "NODELIST(REASON)")) >= 0)
            return column_of(line, KEYS("JOBID", "NAME")) >= 0;
    return false;
}

static bool is_scontrol(const text_file *file)
{
    return text_has_near_start(file, KEYS("JobId=")) && text_has_near_start(file, KEYS("NodeList="));
}

/* Those that hold hosts. A file of neither kind is one job's list. */
static status read_jobs(const text_file *file, arena *memory, job_list *jobs, message *why)
{
    word_line line;
    int kept = 0;
    if (is_scontrol(file))
        read_scontrol(file, memory, jobs);
    else if (finds_header(&line, file))
        TRY(read_squeue(&line, memory, jobs, why));
    else
        (void)LIST_PUSH(memory, jobs, (slurm_job){"", "", file->text});
    for (const slurm_job *each = jobs->items; each < LIST_END(jobs); each++)
        if (*each->hosts && *each->hosts != '(')
            jobs->items[kept++] = *each;
    jobs->count = kept;
    return memory->exhausted ? OUT_OF_MEMORY(why) : STATUS_OK;
}

static message names_of(const job_list *jobs)
{
    message text = {""};
    for (const slurm_job *each = jobs->items; each < LIST_END(jobs) && each < jobs->items + 12; each++)
        message_append(&text, "%s%.20s (%.30s)", *text.text ? ", " : "", each->id, each->name);
    return text;
}

status slurm_read_hosts(const text_file *file, const char *wanted, bool is_named, arena *memory,
                        text_list *names, message *why)
{
    job_list jobs = {0};
    const slurm_job *found = NULL;
    int count = 0;
    TRY(read_jobs(file, memory, &jobs, why));
    for (const slurm_job *each = jobs.items; each < LIST_END(&jobs); each++)
        if (strcmp(each->id, wanted) == 0 || strcmp(each->name, wanted) == 0 ||
            (jobs.count == 1 && !is_named)) {
            found = each;
            count++;
        }
    if (count != 1)
        return BAD_INPUT(why, "%s has %d running jobs with the id or name '%.40s'; say job: ID, of %s",
                         file->path, count, wanted, jobs.count > 0 ? names_of(&jobs).text : "none");
    return in_file(slurm_expand(found->hosts, memory, names, why), file->path, why);
}

static bool recognises(const text_file *file)
{
    word_line line;
    return is_scontrol(file) || finds_header(&line, file);
}

static status describe(const text_file *file, reading *found, message *why)
{
    job_list jobs = {0};
    text_list names = {0};
    TRY(read_jobs(file, found->noticed.memory, &jobs, why));
    for (const slurm_job *each = jobs.items; each < LIST_END(&jobs); each++)
        TRY(in_file(slurm_expand(each->hosts, found->noticed.memory, &names, why), file->path, why));
    reading_number(found, "jobs", UNIT_COUNT, jobs.count);
    reading_number(found, "servers", UNIT_COUNT, names.count);
    reading_text(found, "running", "%s", names_of(&jobs).text);
    return STATUS_OK;
}

const file_format slurm_format = {"slurm", "a list of Slurm's jobs", ROLE_ALLOCATION, recognises, describe};
