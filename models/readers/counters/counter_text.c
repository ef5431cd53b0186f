#include "models/readers/counters/counter_text.h"

#include "models/parsing/names.h"
#include "models/parsing/words.h"
#include "models/readers/counters/counter_json.h"
#include "models/readers/counters/counter_prometheus.h"

#include <ctype.h>
#include <string.h>

enum { MAX_COLUMNS = 40 };

typedef struct {
    int count; /* 0 outside a table */
    bool has_ports;
    int queue_column; /* or -1 */
    counter_key keys[MAX_COLUMNS];
} table_header;

typedef struct {
    counter_reader *reader;
    word_line line;
    char port[MAX_PORT_NAME + 1]; /* that a command, a heading or the file's name gives; or "" */
    char link[MAX_PORT_NAME + 1]; /* of rdma statistic */
    char branch[32];
    table_header header;
    bool follows_header;
    int block_count;   /* of outputs that do not say their port, since one was named */
    int unnamed_count; /* of those that were given a number */
} text_state;

static void name_port(text_state *self, const char *port)
{
    text_format(self->port, sizeof self->port, "%s", port);
    self->link[0] = self->branch[0] = '\0';
    self->header.count = self->block_count = 0;
}

/* A loop over ports prints outputs that only their order tells apart. */
static void begin_block(text_state *self)
{
    const bool is_repeat = self->block_count++ > 0;
    self->link[0] = '\0';
    self->header.count = 0;
    if (is_repeat || !*self->port)
        text_format(self->port, sizeof self->port, "#%d", ++self->unnamed_count);
}

/* A command that has several ports is a loop. */
static void take_command(text_state *self)
{
    const char *port = self->reader->port;
    int port_count = 0;
    for (int w = 1; w < self->line.count; w++) {
        char *state = NULL, *word = self->line.of[w];
        const bool follows_flag = strcmp(self->line.of[w - 1], "-S") == 0;
        for (char *part = strtok_r(word, strstr(word, "infiniband/") ? "/" : ";'\"", &state); part;
             part = strtok_r(NULL, "/", &state))
            if (counter_is_port(part) || (follows_flag && isalpha((unsigned char)*part))) {
                port = part;
                port_count++;
            }
    }
    name_port(self, port_count <= 1 ? port : "");
}

/* ---- NICs ---- */

/* "…/mlx5_0/ports/1/hw_counters", or what is left of it. */
static counter_place port_in_path(const char *folder, const char *otherwise)
{
    counter_place place = counter_place_named(folder);
    const char *ports = strstr(folder, "/ports/"), *name = ports;
    while (name && name > folder && name[-1] != '/')
        name--;
    if (ports)
        text_format(place.port, sizeof place.port, "%.*s/%.*s", (int)(ports - name), name,
                    (int)strcspn(ports + strlen("/ports/"), "/"), ports + strlen("/ports/"));
    else if (!*place.port)
        text_format(place.port, sizeof place.port, "%s", otherwise);
    return place;
}

/* "name: 12", "name:12", "name = 12" or "name 12", where the name may end a path. */
static status take_named_value(text_state *self, message *why)
{
    const word_line *line = &self->line;
    char *folder = line->of[0], *colon = strrchr(folder, ':');
    const int next = line->count > 2 && strchr(":=", *line->of[1]) ? 2 : 1;
    const char *value = colon && colon[1] ? colon + 1 : next < line->count ? line->of[next] : "";
    if (colon)
        *colon = '\0';
    char *slash = strrchr(folder, '/');
    counter_key key = counter_of_nic(slash ? slash + 1 : folder, self->port);
    if (!key.rule || (!colon && line->count != next + 1))
        return STATUS_OK;
    if (colon && line->count > (colon[1] ? 1 : next + 1))
        return BAD_COUNTER(self->reader, why, "%s: expected one number, and nothing after it",
                           key.rule->name);
    if (slash)
        *slash = '\0';
    const counter_place place = port_in_path(slash ? folder : "", self->port);
    counter_rule rule = *key.rule;
    rule.source = colon && rule.source == SOURCE_RDMA ? SOURCE_SYSFS : rule.source;
    key.rule = &rule;
    key.port = place.port;
    return counters_add_text(self->reader, key, value, why);
}

/* With -p the pairs go on over the following lines. */
static status take_pairs(text_state *self, int first, message *why)
{
    const word_line *line = &self->line;
    for (int w = first; w < line->count; w++)
        TRY(counters_add_text(self->reader, counter_of_nic(line->of[w], self->link),
                              w + 1 < line->count ? line->of[w + 1] : "", why));
    return STATUS_OK;
}

/* ---- Tables ---- */

/* "250.00 MB/s", "0 Bytes" and "Port Rx" are one cell each. The words lie in a row in the line's text. */
static void join_cells(word_line *line)
{
    int count = 1;
    for (int w = 1; w < line->count; w++) {
        char *last = line->of[count - 1], *word = line->of[w];
        const bool is_unit =
            isdigit((unsigned char)*last) &&
            names_find(KEYS("B/s", "KB/s", "MB/s", "GB/s", "Bytes", "KB", "MB", "GB", "TB", "PB"), word) >= 0;
        if (is_unit || (strcasecmp(last, "Marked") == 0 && strcasecmp(word, "Packets") == 0)) {
            char *end = last + strlen(last);
            *end = ' ';
            memmove(end + 1, word, strlen(word) + 1);
        } else {
            line->of[count++] = word;
        }
    }
    line->count = count;
}

static bool take_header(text_state *self)
{
    const word_line *line = &self->line;
    const bool has_ports = names_find(KEYS("Port", "IFACE", "Interface"), line->of[0]) >= 0;
    if (!has_ports &&
        names_find(KEYS("switch-priority", "traffic-class", "priority-group", "Tx-Queue"), line->of[0]) < 0)
        return false;
    const bool is_pfc = line->count > 2 && strncasecmp(line->of[2], "PFC", 3) == 0;
    table_header header = {line->count - is_pfc, has_ports, .queue_column = has_ports ? -1 : 0};
    bool is_of_interest = false;
    for (int c = 1; c < header.count && header.count <= MAX_COLUMNS; c++) {
        const char *name = line->of[c + is_pfc];
        if (names_find(KEYS("TxQ", "Voq"), name) >= 0)
            header.queue_column = c;
        header.keys[c] = (counter_key){counter_of_switch(name, header.queue_column >= 0), .queue = ANY_QUEUE};
        if (is_pfc && strncasecmp(name, "PFC", 3) == 0 && counter_queue_named(name + 3) != ANY_QUEUE)
            header.keys[c] =
                (counter_key){counter_in_tree(line->of[1], "PFC"), .queue = counter_queue_named(name + 3)};
        is_of_interest |= header.keys[c].rule != NULL;
    }
    self->header = is_of_interest ? header : (table_header){0};
    return true;
}

static bool is_row(const text_state *self)
{
    const char *first = self->line.of[0];
    return self->header.count > 0 && self->line.count > 1 &&
           (self->header.has_ports ? cabling_is_switch_port(first) : counter_queue_named(first) != ANY_QUEUE);
}

static status take_row(text_state *self, message *why)
{
    const table_header *header = &self->header;
    const word_line *line = &self->line;
    if (line->count != header->count)
        return BAD_COUNTER(self->reader, why,
                           "the row has %d cells and its header %d; was it cut, or wrapped by a terminal?",
                           line->count, header->count);
    const int queue =
        header->queue_column >= 0 ? counter_queue_named(line->of[header->queue_column]) : ANY_QUEUE;
    if (header->queue_column >= 0 && queue == ANY_QUEUE)
        return BAD_COUNTER(self->reader, why, "expected a queue such as UC3, found '%.40s'",
                           line->of[header->queue_column]);
    for (int c = 1; c < header->count; c++) {
        counter_key key = header->keys[c];
        key.port = header->has_ports ? line->of[0] : self->port;
        key.queue = header->queue_column >= 0 ? queue : key.queue;
        TRY(counters_add_text(self->reader, key, line->of[c], why));
    }
    return STATUS_OK;
}

/* ---- Lines ---- */

static const char *after_words(const char *text, const char *words)
{
    const char *found = strstr(text, words);
    return found ? found + strlen(words) + strspn(found + strlen(words), " :") : NULL;
}

/* A port's name alone, as a loop echoes it or EOS heads a table with it. */
static bool take_port_heading(text_state *self)
{
    char *word = self->line.of[0], *last = word + strlen(word) - 1;
    const char ending = *last;
    if (ending == ':')
        *last = '\0';
    const bool is_port = self->line.count == 1 && counter_is_port(word);
    if (is_port)
        name_port(self, word);
    *last = ending;
    return is_port;
}

static status take_words(text_state *self, message *why)
{
    word_line *line = &self->line;
    const char *first = line->of[0];
    const size_t length = strlen(first);
    if (strcmp(first, "$") == 0) {
        take_command(self);
        return STATUS_OK;
    }
    if (strcasecmp(first, "link") == 0 && line->count > 1 && strchr(line->of[1], '/')) {
        text_format(self->link, sizeof self->link, "%s", line->of[1]);
        return take_pairs(self, 2, why);
    }
    if (*self->link && line->count > 1 && isdigit((unsigned char)*line->of[1]) && !strpbrk(first, ":/") &&
        strchr(first, '_'))
        return take_pairs(self, 0, why);
    if (strcmp(first, "rx-stats") == 0 ||
        (line->count == 2 && strcasecmp(first, "NIC") == 0 && strcasecmp(line->of[1], "statistics:") == 0))
        begin_block(self);
    if (length > 6 && strcmp(first + length - 6, "-stats") == 0)
        text_format(self->branch, sizeof self->branch, "%s", first);
    join_cells(line);
    if (line->count == 3 && strcmp(line->of[2], "Transmit") == 0) /* NVUE's "Counter Receive Transmit" */
        text_format(self->branch, sizeof self->branch, "Transmit");
    if (strncmp(first, "---", 3) == 0 && !self->follows_header) /* some other table begins */
        self->header.count = 0;
    self->follows_header = take_header(self);
    if (self->follows_header || take_port_heading(self))
        return STATUS_OK;
    if (is_row(self))
        return take_row(self, why);
    const counter_key in_tree = {counter_in_tree(self->branch, first), self->port, .queue = ANY_QUEUE};
    const int column = strcmp(self->branch, "Transmit") == 0 ? 2 : 1;
    if (in_tree.rule)
        return counters_add_text(self->reader, in_tree, column < line->count ? line->of[column] : "", why);
    return take_named_value(self, why);
}

static bool begins_json(const char *text)
{
    const char next = text[*text ? 1 + strspn(text + 1, " \t\n") : 0];
    return (*text == '{' && (next == '"' || next == '}')) || (*text == '[' && next == '{');
}

/* The cursor moves to the line on which the value ends. */
static status take_json(text_state *self, const char *start, const char *end, message *why)
{
    line_cursor *cursor = &self->line.cursor;
    size_t length;
    if (self->block_count++ > 0 && *self->port)
        text_format(self->port, sizeof self->port, "#%d", ++self->unnamed_count);
    TRY(counters_read_json(self->reader, start, (size_t)(end - start), self->port, &length, why));
    while (cursor->rest < start + length && lines_next(cursor))
        continue;
    return STATUS_OK;
}

static status take_line(text_state *self, const char *end, message *why)
{
    const line_cursor *cursor = &self->line.cursor;
    const char *start = cursor->start + strspn(cursor->start, " \t");
    size_t length = cursor->length - (size_t)(start - cursor->start);
    if (begins_json(start))
        return take_json(self, start, end, why);
    while (isspace((unsigned char)start[length - 1]) && length > 1)
        length--;
    char whole[LINE_MAX_BYTES];
    if (cursor->length >= sizeof whole && (counters_is_metric(start) || strncmp(start, "link ", 5) == 0))
        return BAD_COUNTER(self->reader, why, "a line of counters may have %d bytes", LINE_MAX_BYTES - 1);
    length = length < sizeof whole ? length : sizeof whole - 1;
    *(char *)mempcpy(whole, start, length) = '\0';
    if (counters_is_metric(whole))
        return counters_read_metric(self->reader, whole, why);
    const char *cleared = after_words(whole, "Last cached time was");
    if (cleared)
        return counters_add_time(self->reader, COUNTER_CLEARED_AT_MS, cleared, why);
    if (!strchr(self->line.of[0], '_'))
        TRY(counters_add_time(self->reader, COUNTER_CLOCK_MS, whole, why));
    return take_words(self, why);
}

status counters_read_text(counter_reader *reader, message *why)
{
    text_state self = {.reader = reader};
    const char *end = reader->text + strlen(reader->text);
    name_port(&self, reader->port);
    words_open(&self.line, &(text_file){.path = reader->path, .text = reader->text});
    while (words_next(&self.line, false)) {
        reader->line = reader->line_numbers[self.line.cursor.number - 1];
        TRY(take_line(&self, end, why));
    }
    return STATUS_OK;
}
