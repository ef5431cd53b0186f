/* A log's lines, after "HOST:PID:THREAD [GPU] NCCL INFO ":
 *
 *     NCCL_BUFFSIZE set by environment to 8388608.
 *     comm 0x55a7 rank 0 nRanks 32 nNodes 4 localRanks 8 localRank 0 MNNVL 0
 *     16 coll channels, 16 collnet channels, 16 nvls channels, 16 p2p channels, 2 p2p channels per peer */
#include "models/readers/nccl_variables/nccl_settings.h"

#include "models/parsing/names.h"
#include "models/parsing/shell.h"
#include "models/parsing/words.h"
#include "models/readers/nccl_variables/nccl_variables.h"

#include <stdlib.h>
#include <string.h>

#define LOG_MARK "] NCCL INFO"

/* A thread names its communicator some lines before it counts the channels, and threads' lines are mixed. */
enum { REMEMBERED_THREADS = 4096 };

typedef struct {
    setting_text thread;
    int servers, local_ranks;
} thread_note;

typedef struct {
    word_line line;
    int first; /* the word after the mark */
    reading *found;
    nccl_options *options;
    thread_note *threads; /* [REMEMBERED_THREADS] by a hash of the name */
} log_reader;

/* ---- Logs ---- */

/* The number that stands so many words from the first of the NULL-ended phrase, or -1. */
static int number_near(const log_reader *reader, const char *const *phrase, int offset)
{
    const word_line *line = &reader->line;
    for (int at = reader->first + 1; at < line->count && at + offset < line->count; at++) {
        int length = 0;
        while (phrase[length] && at + length < line->count &&
               strncmp(line->of[at + length], phrase[length], strlen(phrase[length])) == 0)
            length++;
        if (!phrase[length])
            return (int)clamped((double)strtol(line->of[at + offset], NULL, 10), 0, FABRIC_MAX_NODES);
    }
    return -1;
}

static thread_note *thread_of(const log_reader *reader)
{
    const char *word = reader->first >= 4 ? reader->line.of[reader->first - 4] : "",
               *colour = strrchr(word, '\033');
    setting_text name;
    text_format(name.text, sizeof name.text, "%s",
                colour && strchr(colour, 'm') ? strchr(colour, 'm') + 1 : word);
    unsigned hash = 0;
    for (const char *letter = name.text; *letter; letter++)
        hash = hash * 31 + (unsigned char)*letter;
    thread_note *note = &reader->threads[hash % REMEMBERED_THREADS];
    if (strcmp(note->thread.text, name.text) != 0)
        *note = (thread_note){.thread = name};
    return note;
}

/* Sends get fewer channels in a larger communicator, so of those the fewest are kept. */
static void add_sighting(const log_reader *reader, nccl_sighting seen)
{
    nccl_options *options = reader->options;
    for (nccl_sighting *known = options->sightings; known < options->sightings + options->sighting_count;
         known++) {
        if (known->local_ranks != seen.local_ranks)
            continue;
        known->peer_channels = (int)lesser(known->peer_channels, seen.peer_channels);
        if (known->channels != seen.channels && known->channels > 0) {
            warnings_note(
                &reader->found->noticed,
                "%s:%d: communicators that look alike have %d and %d channels, so neither is taken; the setting channels gives one",
                reader->line.path, reader->line.cursor.number, known->channels, seen.channels);
            *known = (nccl_sighting){seen.local_ranks, -1, -1, -1};
        }
        return;
    }
    if (options->sighting_count < NCCL_MAX_SIGHTINGS)
        options->sightings[options->sighting_count++] = seen;
}

static status read_log_line(log_reader *reader, message *why)
{
    const word_line *line = &reader->line;
    char *const *words = line->of + reader->first;
    const int count = line->count - reader->first,
              channels = number_near(reader, KEYS("coll", "channels"), -1);
    if (count >= 6 && strcmp(words[1], "set") == 0 && strcmp(words[3], "environment") == 0) {
        words[5][strcspn(words[5], ".")] = '\0';
        return nccl_take_variable(&(nccl_variable){words[0], words[5], line->path, line->cursor.number},
                                  reader->found, reader->options, why);
    }
    if (number_near(reader, KEYS("localRanks"), 1) > 0) {
        thread_of(reader)->servers = number_near(reader, KEYS("nNodes"), 1);
        thread_of(reader)->local_ranks = number_near(reader, KEYS("localRanks"), 1);
    } else if (channels > 0 && thread_of(reader)->servers != 1) {
        add_sighting(
            reader,
            (nccl_sighting){
                thread_of(reader)->local_ranks, (int)lesser(channels, NCCL_MAX_CHANNELS),
                (int)lesser(number_near(reader, KEYS("p2p", "channels", "per"), -1), NCCL_MAX_CHANNELS),
                (int)lesser(number_near(reader, KEYS("nvls", "channels"), -1), NCCL_MAX_CHANNELS)});
    }
    return STATUS_OK;
}

static void describe_sightings(const nccl_options *options, reading *found)
{
    message text = {""};
    for (const nccl_sighting *each = options->sightings; each < options->sightings + options->sighting_count;
         each++) {
        if (each->channels > 0)
            message_append(&text, "%s%d", *text.text ? "; " : "", each->channels);
        if (each->channels > 0 && each->local_ranks > 0)
            message_append(&text, " with %d of a server's GPUs", each->local_ranks);
    }
    if (*text.text)
        reading_text(found, "channels_seen", "%s", text.text);
}

static status read_log(const text_file *file, reading *found, nccl_options *options, message *why)
{
    log_reader reader = {.found = found,
                         .options = options,
                         .threads = ARENA_NEW(found->noticed.memory, thread_note, REMEMBERED_THREADS)};
    if (!reader.threads)
        return OUT_OF_MEMORY(why);
    for (words_open(&reader.line, file); words_next(&reader.line, true);)
        for (reader.first = 2; reader.first < reader.line.count; reader.first++)
            if (strcmp(reader.line.of[reader.first - 1], "INFO") == 0 &&
                strcmp(reader.line.of[reader.first - 2], "NCCL") == 0) {
                TRY(read_log_line(&reader, why));
                break;
            }
    describe_sightings(options, found);
    return STATUS_OK;
}

/* ---- Variables ---- */

static const char *value_so_far(const reading *found, const char *name)
{
    for (const fact *each = found->facts.items; each < LIST_END(&found->facts); each++)
        if (strcasecmp(each->name, name) == 0 && each->text)
            return each->text;
    return "";
}

static status take_assignment(const nccl_variable *given, bool is_in_branch, reading *found,
                              nccl_options *options, message *why)
{
    const char *before = value_so_far(found, given->name);
    TRY(nccl_take_variable(given, found, options, why));
    if (is_in_branch && strcmp(before, value_so_far(found, given->name)) != 0)
        return BAD_LINE(given->path, given->line, why,
                        "%s is set only in a branch; name the output of 'env' in the job instead",
                        given->name);
    return STATUS_OK;
}

/* Where ",NAME=" begins, or the end. */
static char *end_of_value(char *value)
{
    char *comma = strchrnul(value, ',');
    while (*comma && comma[1 + strcspn(comma + 1, ",=")] != '=')
        comma = strchrnul(comma + 1, ',');
    return comma;
}

/* NAME=VALUE, or several as in Slurm's --export=ALL,NAME=VALUE,NAME=VALUE. */
static status read_assignments(char *text, const shell_word *word, const char *path, reading *found,
                               nccl_options *options, message *why)
{
    for (char *equals; (equals = strchr(text, '=')) != NULL;) {
        char *end = nccl_is_variable(text) ? end_of_value(equals + 1) : text + strcspn(text, ",="),
             *next = end + (*end != '\0');
        *end = '\0';
        if (nccl_is_variable(text)) {
            *equals = '\0';
            TRY(take_assignment(&(nccl_variable){text, equals + 1, path, word->line}, word->is_in_branch,
                                found, options, why));
        }
        text = next;
    }
    return STATUS_OK;
}

/* nccl.conf may have spaces around its equals signs. */
static status read_script(const text_file *file, reading *found, nccl_options *options, message *why)
{
    shell_words words = {0};
    int unsetting_line = 0;
    TRY(shell_read(file, found->noticed.memory, &words, why));
    for (const shell_word *word = words.items; word < LIST_END(&words); word++) {
        message whole;
        message_set(&whole, "%s", word->text);
        for (const shell_word *next = word + 1;
             next < LIST_END(&words) && next <= word + 2 && next->line == word->line &&
             (*next->text == '=' || (next > word + 1 && strcmp(next[-1].text, "=") == 0));
             next++)
            message_append(&whole, "%s", next->text);
        unsetting_line = strcmp(word->text, "unset") == 0 ? word->line : unsetting_line;
        if (unsetting_line == word->line && *value_so_far(found, word->text))
            TRY(take_assignment(&(nccl_variable){word->text, NULL, file->path, word->line},
                                word->is_in_branch, found, options, why));
        TRY(read_assignments(whole.text, word, file->path, found, options, why));
    }
    return STATUS_OK;
}

status nccl_settings_read(const text_file *file, reading *found, nccl_options *options, message *why)
{
    TRY((strstr(file->text, LOG_MARK) ? read_log : read_script)(file, found, options, why));
    if (!nccl_settings_format.recognises(file))
        message_set(&found->obstacle,
                    "expected lines such as NCCL_BUFFSIZE=4194304, or a log made with NCCL_DEBUG=INFO");
    else if (found->facts.count == 0)
        warnings_note(&found->noticed, "%s has none of NCCL's variables that bear on the model", file->path);
    return STATUS_OK;
}

static bool recognises(const text_file *file)
{
    for (const char *name = file->text; (name = strstr(name, "NCCL_")) != NULL; name++) {
        const char *end = name + strspn(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
        if (end[strspn(end, " ")] == '=')
            return true;
        name = end - 1;
    }
    return strstr(file->text, LOG_MARK) != NULL;
}

static status describe(const text_file *file, reading *found, message *why)
{
    return nccl_settings_read(file, found, &(nccl_options){0}, why);
}

const file_format nccl_settings_format = {"nccl-settings", "a file of NCCL's variables, or its debug log",
                                          ROLE_NCCL, recognises, describe};
