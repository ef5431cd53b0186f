/* Private: what the readers of counters share. */
#pragma once

#include "models/readers/counters/counters.h"

/* One device's part of a file, without prefixes. Commands, and the ports that headings name, are lines that
 * begin with "$ ". */
typedef struct {
    snapshot *taken;
    const char *path, *device;
    const char *port; /* that the file's name gives, or "" */
    const char *text;
    const int *line_numbers;             /* in the file, of each line of the text */
    int line;                            /* the one that is being read, likewise */
    const char *kept_device, *kept_port; /* the latest copies, which readings share */
} counter_reader;

#define BAD_COUNTER(reader, why, ...) BAD_LINE((reader)->path, (reader)->line, why, __VA_ARGS__)

typedef struct {
    const char *name; /* a # stands for the queue's digit */
    counter_id id;
    counter_source source;
    int scale; /* by which a value is multiplied, or 0 */
} counter_rule;

typedef struct {
    const counter_rule *rule;
    const char *port;
    int queue;
    bool is_nic;
} counter_key;

/* counters.c. The text is a count as devices print it, "N/A", or a rounded size such as "1.25 GB". */
status counters_add_text(counter_reader *reader, counter_key key, const char *text, message *why);
status counters_add_number(counter_reader *reader, counter_key key, double value, message *why);

/* If the text is a date or a number of seconds since 1970, this notes it as `id`. */
status counters_add_time(counter_reader *reader, counter_id id, const char *text, message *why);

/* counter_names.c. The rule is NULL for a name that is of no interest. */
counter_key counter_of_nic(const char *name, const char *port);
const counter_rule *counter_of_switch(const char *name, bool is_by_queue);
const counter_rule *counter_in_tree(const char *branch, const char *name);

/* Of "3", "UC3" or "TC3". For multicast it is over any that can be asked for, and else ANY_QUEUE. */
int counter_queue_named(const char *word);
bool counter_is_port(const char *word);

/* What a path or a heading such as "gpu1/ethtool-eth0.txt" names, without the words that name the output. */
counter_place counter_place_named(const char *name);

/* counter_owners.c */
status counters_split(const text_file *file, const char *name, snapshot *taken, message *why);

/* counter_text.c */
status counters_read_text(counter_reader *reader, message *why);

/* counter_json.c. Sets how many bytes the value took. */
status counters_read_json(counter_reader *reader, const char *start, size_t most_bytes, const char *port,
                          size_t *length, message *why);

/* counter_prometheus.c. It takes the line apart. */
bool counters_is_metric(const char *line);
status counters_read_metric(counter_reader *reader, char *line, message *why);
