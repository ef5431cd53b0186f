#include "tuner/fleet/host_script.h"

#include "models/parsing/words.h"
#include "tuner/shell/shell_command.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* An answer is a line of MARK, the host's name, a word for its kind, and END, after whatever the launcher
 * puts in front. Between the last two, "nic" has the NIC and FILE:VALUE for each file. */
#define MARK "rocetune-answer"
#define END "end"

/* All is in a function, so that a script which is cut short does nothing, and so that no program in it can
 * eat the rest of it. */
static const char PROLOGUE[] = "main() {\n"
                               "host=$(uname -n)\n"
                               "say() { echo " MARK " \"$host\" \"$@\" " END "; }\n",
                  EPILOGUE[] = "}\nmain </dev/null\n";

typedef struct {
    const char *full_name; /* as the host gave it */
    uint64_t nics;         /* a bit for each that it has told of */
    bool has_written;
} answer;

typedef struct {
    fleet *all;
    answer *answers;      /* [host_count] */
    const char *stranger; /* a host that answered and is not in the fleet, or NULL */
    message ending;       /* how the command ended */
    arena memory;
} exchange;

void host_fail(fleet_host *one, const char *format, ...)
{
    message problem;
    va_list values;
    va_start(values, format);
    text_format_list(problem.text, sizeof problem.text, format, values);
    va_end(values);
    message_append(&one->problem, "%s%s", *one->problem.text ? "; then " : "", problem.text);
    one->is_asked = false;
}

/* ---- Scripts. A stream's errors show when it is closed. ---- */

static void write_reader(FILE *script, const listed_hosts *listed, bool checks_algorithm)
{
    (void)fputs("for nic in", script);
    for (int n = 0; n < listed->nics.count; n++)
        (void)fprintf(script, " %s", listed->nics.items[n]);
    (void)fputs("; do\n", script);
    if (checks_algorithm)
        (void)fprintf(script,
                      "\"${MLXCONFIG:-mlxconfig}\" -d \"%s\" query 2>/dev/null | grep -Eq '" NOT_DCQCN_PATTERN
                      "' && say other-algorithm \"$nic\"\n",
                      listed->files->device);
    (void)fprintf(script, "say nic \"$nic\" $(cd \"%s\" 2>/dev/null && grep -Hs ''", listed->files->folder);
    FOR_EACH_NIC_SETTING (id)
        (void)fprintf(script, " %s", listed->files->name_of(id).text);
    (void)fputs(")\ndone\n", script);
}

static bool have_same_change(const fleet *all, const fleet_host *a, const fleet_host *b)
{
    for (int n = 0; n < all->listed.nics.count; n++)
        FOR_EACH_NIC_SETTING (id) {
            const double old = a->held[n].of[id], new = a->wanted[n].of[id];
            if (nic_values_differ(old, new) ? old != b->held[n].of[id] || new != b->wanted[n].of[id]
                                            : nic_values_differ(b->held[n].of[id], b->wanted[n].of[id]))
                return false;
        }
    return true;
}

static void write_change(FILE *script, const fleet *all, const fleet_host *one)
{
    (void)fputs(") each() {\n", script);
    for (int n = 0; n < all->listed.nics.count; n++)
        FOR_EACH_NIC_SETTING (id)
            if (nic_values_differ(one->held[n].of[id], one->wanted[n].of[id]))
                (void)fprintf(script, "nic=%s; \"$1\" \"%s/%s\" %.0f %.0f\n", all->listed.nics.items[n],
                              all->listed.files->folder, all->listed.files->name_of(id).text,
                              one->held[n].of[id], one->wanted[n].of[id]);
    (void)fputs("} ;;\n", script);
}

/* Hosts in a row that have the same change share a branch. A launcher may start the script twice on a host,
 * so the new value is no clash. */
static void write_writer(FILE *script, const fleet *all)
{
    const fleet_host *previous = NULL;
    (void)fputs("case $host in\n", script);
    FOR_EACH_HOST (all, one) {
        if (!one->is_asked)
            continue;
        if (previous && have_same_change(all, previous, one))
            (void)fputc('|', script);
        else if (previous)
            write_change(script, all, previous);
        (void)fprintf(script, "%s|%s.*", one->name, one->name);
        previous = one;
    }
    if (previous)
        write_change(script, all, previous);
    (void)fprintf(
        script,
        "*) return 0 ;;\nesac\n"
        "check() { now=$(cat \"$1\"); [ \"$now\" = \"$2\" ] || [ \"$now\" = \"$3\" ] || { say clash; exit 0; }; }\n"
        "put() { echo \"$3\" >\"$1\" || { say refused \"$1\"; exit 0; }; }\n"
        "each check\n"
        "[ \"$(date +%%s)\" -le %.0f ] || { say late; exit 0; }\n"
        "each put\n"
        "say written\n",
        ceil((double)time(NULL) + all->listed.timeout_s));
}

/* ---- Answers ---- */

static fleet_host *host_called(const fleet *all, const char *full_name)
{
    char name[NAME_SIZE];
    text_format(name, sizeof name, "%s", full_name);
    for (char *dot = name + strlen(name); dot; dot = strrchr(name, '.')) {
        *dot = '\0';
        fleet_host *one = fleet_find_host(all, name);
        if (one)
            return one;
    }
    return NULL;
}

static void take_value(const nic_files *files, const char *word, fleet_host *one, nic_values *values)
{
    const char *colon = strchrnul(word, ':'), *digits = colon + (*colon != '\0');
    FOR_EACH_NIC_SETTING (id) {
        const setting_text name = files->name_of(id);
        if (strlen(name.text) == (size_t)(colon - word) && strncmp(name.text, word, strlen(name.text)) == 0 &&
            *digits && !digits[strspn(digits, "0123456789")] && isnan(values->of[id])) {
            values->of[id] = strtod(digits, NULL);
            return;
        }
    }
    host_fail(one, "expected a file's name and a whole number, found '%.80s'", word);
}

/* The words are the NIC and its values. */
static void take_nic(const fleet *all, char *const *words, int count, fleet_host *one, answer *heard)
{
    int n = 0;
    while (n < all->listed.nics.count && strcmp(all->listed.nics.items[n], words[0]) != 0)
        n++;
    if (n == all->listed.nics.count)
        return;
    if (count == 1)
        host_fail(one, "it has no DCQCN settings for %s that can be read", words[0]);
    FOR_EACH_NIC_SETTING (id)
        one->seen[n].of[id] = NAN;
    for (int w = 1; w < count && one->is_asked; w++)
        take_value(all->listed.files, words[w], one, &one->seen[n]);
    heard->nics |= UINT64_C(1) << n;
}

/* The words are those between MARK and END. */
static void take_answer(exchange *talk, char *const *words, int count)
{
    fleet_host *one = host_called(talk->all, words[0]);
    if (!one && !talk->stranger)
        talk->stranger = arena_copy_text(&talk->memory, words[0], strlen(words[0]));
    if (!one || !one->is_asked)
        return;
    answer *heard = &talk->answers[one - talk->all->hosts];
    const char *kind = words[1];
    if (heard->full_name && strcmp(heard->full_name, words[0]) != 0) {
        host_fail(one, "both %.80s and %.80s answer to this name; list their whole names", heard->full_name,
                  words[0]);
        return;
    }
    heard->full_name = arena_copy_text(&talk->memory, words[0], strlen(words[0]));
    one->may_land &= names_find(KEYS("written", "refused", "clash", "late"), kind) < 0;
    heard->has_written |= strcmp(kind, "written") == 0;
    if (strcmp(kind, "nic") == 0 && count > 2) {
        take_nic(talk->all, words + 2, count - 2, one, heard);
    } else if (strcmp(kind, "other-algorithm") == 0) {
        host_fail(one, "mlxconfig says that %.80s need not run DCQCN, so these settings are not for it",
                  words[2]);
    } else if (strcmp(kind, "refused") == 0) {
        host_fail(one,
                  "it could not write %.200s; the script must run as root, and the NIC must take the value",
                  words[2]);
    } else if (strcmp(kind, "late") == 0) {
        host_fail(one, "by its clock the script came after the timeout, so it wrote nothing");
    } else if (strcmp(kind, "clash") == 0) {
        one->state = SWITCH_CHANGED_BY_OTHERS;
        host_fail(one, "someone changed its NICs after they were read");
    }
}

static void take_answers(exchange *talk, const char *output)
{
    word_line line;
    for (words_open(&line, &(text_file){.path = "", .text = output}); words_next(&line, true);) {
        int first = 0;
        while (first < line.count && !strstr(line.of[first], MARK))
            first++;
        char *last = line.of[line.count - 1];
        last[strcspn(last, "\r")] = '\0';
        if (line.count - first >= 4 && strcmp(last, END) == 0)
            take_answer(talk, line.of + first + 1, line.count - first - 2);
    }
}

/* ---- One exchange ---- */

typedef enum { READ, READ_WITH_ALGORITHM, WRITE } purpose;

/* The command's own status says little, since one host may fail while the others do their work. */
static status run_script(exchange *talk, const char *script, message *why)
{
    const fleet *all = talk->all;
    const shell_command command = {all->listed.command, all->secret_names, all->listed.timeout_s, all->cancel,
                                   script};
    shell_output output;
    const status code = shell_command_capture(&command, &talk->memory, &output, &talk->ending);
    if (code == STATUS_INTERRUPTED)
        return FAIL(STATUS_INTERRUPTED, why, "interrupted");
    if (code == STATUS_OK)
        message_set(&talk->ending, "exited with 0");
    if (*shell_last_line(output.err).text)
        message_append(&talk->ending, ", and said '%s'", shell_last_line(output.err).text);
    take_answers(talk, output.out);
    return talk->memory.exhausted ? OUT_OF_MEMORY(why) : STATUS_OK;
}

static status send_script(exchange *talk, purpose aim, message *why)
{
    char *text = NULL;
    size_t length;
    FILE *script = open_memstream(&text, &length);
    if (!script)
        return OUT_OF_MEMORY(why);
    (void)fputs(PROLOGUE, script);
    if (aim == WRITE)
        write_writer(script, talk->all);
    else
        write_reader(script, &talk->all->listed, aim == READ_WITH_ALGORITHM);
    (void)fputs(EPILOGUE, script);
    const bool is_whole = !ferror(script);
    const status code = fclose(script) == 0 && is_whole ? run_script(talk, text, why) : OUT_OF_MEMORY(why);
    free(text);
    return code;
}

static void note_silence(const exchange *talk, purpose aim)
{
    const fleet *all = talk->all;
    FOR_EACH_HOST (all, one) {
        const answer *heard = &talk->answers[one - all->hosts];
        if (!one->is_asked ||
            (aim == WRITE ? heard->has_written : __builtin_popcountll(heard->nics) == all->listed.nics.count))
            continue;
        host_fail(one, "no answer; the hosts' command %s", talk->ending.text);
        if (talk->stranger)
            message_append(&one->problem, "; a host named %.80s did answer", talk->stranger);
    }
}

static status ask(fleet *all, purpose aim, message *why)
{
    bool is_any_asked = false;
    FOR_EACH_HOST (all, one) {
        is_any_asked |= one->is_asked;
        one->may_land |= one->is_asked && aim == WRITE;
    }
    if (!is_any_asked)
        return STATUS_OK;
    exchange talk = {.all = all};
    talk.answers = ARENA_NEW(&talk.memory, answer, all->host_count);
    const status code = talk.answers ? send_script(&talk, aim, why) : OUT_OF_MEMORY(why);
    if (code == STATUS_OK)
        note_silence(&talk, aim);
    arena_release(&talk.memory);
    return code;
}

status host_script_read(fleet *all, bool checks_algorithm, message *why)
{
    return ask(all, checks_algorithm ? READ_WITH_ALGORITHM : READ, why);
}

status host_script_write(fleet *all, message *why)
{
    return ask(all, WRITE, why);
}
