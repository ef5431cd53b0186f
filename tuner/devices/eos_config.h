/* An Arista EOS configuration as a driver's profiles, and back. */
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
