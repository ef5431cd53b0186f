/* The text of an Arista EOS configuration, as far as ECN goes:
 *
 *     qos profile NAME
 *        tx-queue 3
 *           random-detect ecn minimum-threshold 150 kbytes maximum-threshold 1500 kbytes ...
 *     interface Ethernet1
 *        service-profile NAME
 */
#pragma once

#include "models/parsing/files.h"

#include <stdbool.h>

enum { EOS_MAX_WORDS = 16, EOS_NAME_SIZE = 128 };

/* One line, and the blocks that it is in. Set `cursor.rest` and `queue`, and zero the rest. */
typedef struct {
    line_cursor cursor;
    int queue;
    char text[256];
    const char *words[EOS_MAX_WORDS + 1]; /* "" beyond the last */
    char profile[EOS_NAME_SIZE], interface[EOS_NAME_SIZE];
    char queue_command[24]; /* "" outside the RoCE queue */
    size_t queue_indent;
} eos_walk;

bool eos_walk_on(eos_walk *walk);

/* `second` may be NULL. */
bool eos_line_starts(const eos_walk *walk, const char *first, const char *second);
bool eos_is_marking_line(const eos_walk *walk);

typedef struct {
    double count;
    const char *unit;
    double bytes; /* NaN for segments and times */
} eos_threshold;

/* Its texts last until the walk goes on. */
typedef struct {
    eos_threshold low, high;
    double percent;                             /* NaN if it is left out */
    const char *other_words[EOS_MAX_WORDS + 1]; /* ended by NULL */
} eos_marking;

/* False if the marking line cannot be understood. */
bool eos_read_marking(const eos_walk *walk, eos_marking *marking);
