#include "models/readers/counters/counter_owners.h"

#include "models/readers/counters/counter_text.h"
#include "models/readers/slurm/slurm.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define HOST_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"
#define HOST_LIST_LETTERS HOST_LETTERS "[],"

enum { MAX_LINES = 1 << 24 };

typedef struct {
    const char *start;
    int length;
} span;

/* Lines in a row that have one owner. */
typedef struct {
    span owner;          /* a name, or a list such as "gpu[1-4]" */
    const char *command; /* that printed them, or NULL */
    const char *start, *end;
    int prefix_length; /* of each line */
    int first_line, line_count;
} line_run;

typedef struct {
    arena memory;
    LIST_OF(line_run) runs;
    span owner;
    const char *command;
} splitter;

static span span_of(const char *text)
{
    return (span){text ? text : "", text ? (int)strlen(text) : 0};
}

static int compare_spans(span a, span b)
{
    return a.length != b.length ? a.length - b.length : memcmp(a.start, b.start, (size_t)a.length);
}

/* ---- Kinds of line ---- */

/* ethtool's own lines look much the same once they have lost their indent. */
static int prefix_length(const char *line)
{
    const size_t length = strspn(line, HOST_LIST_LETTERS);
    if (!isalnum((unsigned char)*line) || line[length] != ':' || !strchr(" \n", line[length + 1]))
        return 0;
    char name[MAX_PORT_NAME + 1] = "";
    memcpy(name, line, length < MAX_PORT_NAME ? length : MAX_PORT_NAME);
    const bool is_counter =
        memchr(line, '_', length) &&
        (counter_of_nic(name, "").rule || strchr("\n", line[length + strspn(line + length, ": 0123456789")]));
    if (is_counter || counter_is_port(name) || strncmp(name, "HwIf", 4) == 0)
        return 0;
    return (int)length + 1;
}

/* Returns the command of "admin@leaf1:~$ show", "[root@gpu1 ~]# ethtool", "leaf1#show" or "$ rdma"; else
 * NULL. */
static const char *split_prompt(const char *line, size_t length, span *host)
{
    const char *user = line + (*line == '(' ? strcspn(line, " \n") : 0); /* after "(venv)" */
    user += user > line && *user == ' ';
    user += *user == '[';
    const size_t user_length = strspn(user, HOST_LETTERS);
    *host = (span){user, (int)user_length};
    if (*line == '$' ||
        (*line == '#' && (strncmp(line, "# ethtool ", 10) == 0 || strncmp(line, "# nv ", 5) == 0 ||
                          strncmp(line, "# grep ", 7) == 0)))
        return line + 1;
    if (user_length == 0)
        return NULL;
    if (user[user_length] == '@') {
        *host = (span){user + user_length + 1, (int)strspn(user + user_length + 1, HOST_LETTERS)};
        const char *sign = host->start + strcspn(host->start, "$#%>\n");
        return host->length > 0 && sign < line + length ? sign + 1 : NULL;
    }
    const char *sign = user + user_length;
    sign += strncmp(sign, "(config", 7) == 0 ? strcspn(sign, "#\n") : 0;
    return *sign == '#' || *sign == '>' ? sign + 1 : NULL;
}

/* What `ssh -p 22 root@gpu1 ethtool` prints is gpu1's. */
static void follow_ssh(const char *command, span *host)
{
    const char *word = command + strspn(command, " ");
    if (strncmp(word, "ssh ", 4) != 0)
        return;
    for (int skipped = 1; skipped > 0;) {
        word += strcspn(word, " ");
        word += strspn(word, " ");
        const bool takes_value = word[0] == '-' && word[1] && strchr("ilopFJ", word[1]) && word[2] == ' ';
        skipped += takes_value - (word[0] != '-');
    }
    word += word[strspn(word, HOST_LETTERS)] == '@' ? strspn(word, HOST_LETTERS) + 1 : 0;
    if (strspn(word, HOST_LETTERS) > 0)
        *host = (span){word, (int)strspn(word, HOST_LETTERS)};
}

static bool ends_line(const char *text)
{
    return strchr("\n", text[strspn(text, " \t")]) != NULL;
}

static bool is_rule(const char *line)
{
    const size_t length = strspn(line, "-");
    return length >= 8 && ends_line(line + length);
}

/* "gpu[1-4] (4)" between two rules, from clush -b or dshbak; or Ansible's "gpu1 | CHANGED | rc=0 >>". */
static bool is_banner(const line_cursor *cursor, bool follows_rule, span *hosts)
{
    *hosts = (span){cursor->start, (int)strspn(cursor->start, HOST_LIST_LETTERS)};
    const char *rest = cursor->start + hosts->length;
    if (!isalnum((unsigned char)*cursor->start))
        return false;
    return (follows_rule && is_rule(cursor->rest + strspn(cursor->rest, "\n")) &&
            (ends_line(rest) || strncmp(rest, " (", 2) == 0)) ||
           (strncmp(rest, " | ", 3) == 0 && memmem(cursor->start, cursor->length, ">>", 2));
}

/* "### gpu1 eth0", "=== leaf1 ===" or "==> leaf1.txt <==". A remark has more words, or after one # no digit.
 */
static bool is_heading(const line_cursor *cursor, counter_place *named)
{
    const size_t lead = strspn(cursor->start, "#=>-*");
    size_t length = cursor->length;
    while (length > lead && strchr("#=<-*: ", cursor->start[length - 1]))
        length--;
    if (lead == 0 || length == lead || length > MAX_DEVICE_NAME + MAX_PORT_NAME ||
        (lead == 1 && *cursor->start != '#'))
        return false;
    char words[MAX_DEVICE_NAME + MAX_PORT_NAME + 1] = "";
    memcpy(words, cursor->start + lead, length - lead);
    *named = counter_place_named(words);
    return !named->device[strspn(named->device, HOST_LETTERS "/")] && (*named->device || *named->port) &&
           (lead > 1 || strpbrk(words, "0123456789"));
}

/* ---- Gathering ---- */

static void add_line(splitter *self, const line_cursor *cursor, int prefix)
{
    const span owner = prefix > 0 ? (span){cursor->start, prefix - 1} : self->owner;
    line_run *last = self->runs.count > 0 ? LIST_END(&self->runs) - 1 : NULL;
    if (self->runs.count > 0 && last->end == cursor->start && last->prefix_length == prefix &&
        compare_spans(last->owner, owner) == 0) {
        last->end = cursor->rest;
        last->line_count++;
    } else {
        (void)LIST_PUSH(
            &self->memory, &self->runs,
            (line_run){owner, self->command, cursor->start, cursor->rest, prefix, cursor->number, 1});
    }
}

static void take_line(splitter *self, const line_cursor *cursor, bool follows_rule)
{
    const int prefix = prefix_length(cursor->start);
    span host;
    counter_place named;
    const char *command = prefix > 0 ? NULL : split_prompt(cursor->start, cursor->length, &host);
    if (command) {
        const char *typed =
            arena_copy_text(&self->memory, command, (size_t)(cursor->start + cursor->length - command));
        const char *folder =
            memmem(cursor->start, (size_t)(command - cursor->start), "infiniband/", strlen("infiniband/"));
        self->command = folder && typed
                            ? arena_format(&self->memory, "%.*s %s", (int)(command - folder), folder, typed)
                            : typed;
        follow_ssh(typed ? typed : "", &host);
        self->owner = host.length > 0 ? host : self->owner;
    } else if (prefix == 0 && is_banner(cursor, follows_rule, &host)) {
        self->owner = host;
    } else if (prefix == 0 && is_heading(cursor, &named)) {
        if (*named.device)
            self->owner = span_of(arena_format(&self->memory, "%s", named.device));
        self->command = arena_format(&self->memory, "%s", named.port);
    } else {
        add_line(self, cursor, prefix);
    }
}

static int by_owner(const void *first, const void *second)
{
    const line_run *a = first, *b = second;
    const int order = compare_spans(a->owner, b->owner);
    return order != 0 ? order : a->first_line - b->first_line;
}

/* The runs as one text, with each new command before what it printed. */
static bool join_runs(const line_run *runs, const line_run *end, arena *memory, counter_reader *reader)
{
    size_t bytes = 1, line_count = 0;
    for (const line_run *run = runs; run < end; run++) {
        const bool is_new = run->command && (run == runs || run->command != run[-1].command);
        bytes += (size_t)(run->end - run->start) + 1 + (is_new ? strlen(run->command) + 3 : 0);
        line_count += (size_t)run->line_count + 1;
    }
    char *out = ARENA_NEW(memory, char, bytes);
    int *numbers = ARENA_NEW(memory, int, line_count);
    reader->text = out;
    reader->line_numbers = numbers;
    for (const line_run *run = runs; out && numbers && run < end; run++) {
        if (run->command && (run == runs || run->command != run[-1].command)) {
            out = stpcpy(stpcpy(stpcpy(out, "$ "), run->command), "\n");
            *numbers++ = run->first_line;
        }
        line_cursor cursor = {.rest = run->start};
        while (cursor.number < run->line_count && lines_next(&cursor)) {
            out = mempcpy(out, cursor.start + run->prefix_length, cursor.length - (size_t)run->prefix_length);
            *out++ = '\n';
            *numbers++ = run->first_line + cursor.number - 1;
        }
    }
    return out && numbers;
}

/* Hosts that printed the same are listed together. The first shows whether there is anything to read. */
static status read_owner(const line_run *runs, const line_run *end, counter_reader reader, arena *scratch,
                         message *why)
{
    const char *owner = arena_copy_text(scratch, runs->owner.start, (size_t)runs->owner.length);
    text_list hosts = {0};
    if (!owner || !join_runs(runs, end, scratch, &reader))
        return OUT_OF_MEMORY(why);
    if (strpbrk(owner, "[,"))
        TRY(at_line(slurm_expand(owner, scratch, &hosts, why), reader.path, runs->first_line, why));
    else if (!LIST_PUSH(scratch, &hosts, owner))
        return OUT_OF_MEMORY(why);
    const int earlier_count = reader.taken->readings.count;
    for (int h = 0; h < hosts.count && (h == 0 || reader.taken->readings.count > earlier_count); h++) {
        reader.device = hosts.items[h];
        TRY(counters_read_text(&reader, why));
    }
    return STATUS_OK;
}

static status split(splitter *self, const text_file *file, counter_reader reader, message *why)
{
    bool follows_rule = false;
    for (line_cursor cursor = lines_of(file); lines_next(&cursor) && !self->memory.exhausted;) {
        if (cursor.number > MAX_LINES)
            return BAD_INPUT(why, "%s is over the limit of %d lines for a file of counters", file->path,
                             MAX_LINES);
        take_line(self, &cursor, follows_rule);
        follows_rule = cursor.length > 0 ? is_rule(cursor.start) : follows_rule;
    }
    if (self->memory.exhausted)
        return OUT_OF_MEMORY(why);
    if (self->runs.count > 0)
        qsort(self->runs.items, (size_t)self->runs.count, sizeof(line_run), by_owner);
    for (const line_run *first = self->runs.items, *end; first < LIST_END(&self->runs); first = end) {
        for (end = first; end < LIST_END(&self->runs) && compare_spans(end->owner, first->owner) == 0;)
            end++;
        arena scratch = {0};
        const status code = read_owner(first, end, reader, &scratch, why);
        arena_release(&scratch);
        TRY(code);
    }
    return STATUS_OK;
}

/* A copy of sysfs has a file for each counter, which is read as `grep -r .` would print it. */
static bool is_sysfs_file(const text_file *file, const char *name)
{
    const size_t digit_count = strspn(file->text, "0123456789");
    const char *slash = strrchr(name, '/');
    const bool is_named_so =
        slash && (strstr(name, "counters/") || (strchr(slash, '_') && !strchr(slash, '.')));
    return is_named_so && digit_count > 0 && !file->text[digit_count + (file->text[digit_count] == '\n')];
}

status counters_split(const text_file *file, const char *name, snapshot *taken, message *why)
{
    splitter self = {0};
    text_file own = *file;
    if (is_sysfs_file(file, name)) {
        const char *ports = strstr(name, "/ports/");
        own.text = arena_format(&self.memory, "/%s:%s", name, file->text);
        name = arena_copy_text(&self.memory, name, (size_t)((ports ? ports : strrchr(name, '/')) - name));
    }
    const counter_place named = counter_place_named(name ? name : "");
    self.owner = span_of(named.device);
    const status code = own.text && name
                            ? split(&self, &own, (counter_reader){taken, file->path, .port = named.port}, why)
                            : OUT_OF_MEMORY(why);
    arena_release(&self.memory);
    return code;
}
