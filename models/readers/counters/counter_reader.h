/* Private: how the readers of each form add values to a snapshot. */
#pragma once

#include "models/readers/counters/snapshot.h"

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

/* The text is a count as devices print it, "N/A", or a rounded size such as "1.25 GB". */
status counters_add_text(counter_reader *reader, counter_key key, const char *text, message *why);
status counters_add_number(counter_reader *reader, counter_key key, double value, message *why);

/* If the text is a date or a number of seconds since 1970, this notes it as `id`. */
status counters_add_time(counter_reader *reader, counter_id id, const char *text, message *why);
