/* The text of an Arista EOS configuration, as far as ECN goes:
 *
 *     qos profile NAME
 *        tx-queue 3
 *           random-detect ecn minimum-threshold 150 kbytes maximum-threshold 1500 kbytes ...
 *     interface Ethernet1
 *
 * service-profile NAME */
#pragma once

#include "tuner/devices/driver.h"

/* The profiles that mark on the queue. If the text has interfaces, only those that one of them uses. */
status eos_find_profiles(const char *config, int queue, profile_set *found, message *remark, message *why);

/* Fills in the named profile; one without thresholds on the queue is an error. */
status eos_read_profile(const char *config, int queue, profile *values, message *why);

/* The random-detect command for these values. */
message eos_marking_command(const profile *values, const char *other_words);

/* Whether it can stand as one word in a command. */
bool eos_is_plain_word(const char *word);
