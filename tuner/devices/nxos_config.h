/* The text of a Cisco NX-OS configuration, as far as ECN goes:
 *
 *     policy-map type queuing NAME
 *       class type queuing c-out-8q-q3
 *         random-detect minimum-threshold 150 kbytes maximum-threshold 3000 kbytes drop-probability 7 ecn
 *     system qos
 *       service-policy type queuing output NAME
 *
 * An interface may have a service-policy of its own. */
#pragma once

#include "tuner/devices/driver.h"

/* The policies that are attached somewhere, and have thresholds on the queue. */
status nxos_find_policies(const char *config, int queue, profile_set *found, message *remark, message *why);

/* Fills in the named policy; one without thresholds on the queue is an error. */
status nxos_read_policy(const char *config, int queue, profile *values, message *why);

/* The random-detect command for these values. */
message nxos_marking_command(const profile *values, const char *other_words);
