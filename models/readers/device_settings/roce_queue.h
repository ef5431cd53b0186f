/* The RoCE queue in a switch's configuration: which one its maps lead to, and the ports where it has no ECN.
 */
#pragma once

#include "models/readers/device_settings/port_survey.h"

enum { ROCE_DSCP = 26, SWITCH_CLASSES = 8 };

/* A DSCP has a priority, and that has a queue. */
typedef struct {
    int priority;               /* of ROCE_DSCP */
    int queues[SWITCH_CLASSES]; /* of each priority */
} roce_maps;

static const roce_maps DEFAULT_ROCE_MAPS = {DEFAULT_ROCE_QUEUE, {0, 1, 2, 3, 4, 5, 6, 7}};

/* Passes "7" or "1-32". */
void number_range_read(const char **at, long *first, long *last);

/* Whether "0,3-5" has the number. */
bool number_list_has(const char *list, long wanted);

/* A priority's or a queue's number. */
status roce_class_parse(const char *text, int *number, message *why);

/* Before any port is added. A queue that the reading's hints name stays. */
void survey_follow_maps(port_survey *all, const roce_maps *maps, const char *path);

typedef struct {
    int count;
    message names;
} unmarked_ports;

void unmarked_add(unmarked_ports *unmarked, const char *port);

/* survey_close, which also tells of those ports. Its obstacle says if the maps chose the queue. */
status survey_close_queue(const port_survey *all, const unmarked_ports *unmarked, const char *path,
                          message *why);
