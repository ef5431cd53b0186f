/* Private to the fleet: the hosts' part of a push, a check and a rollback. All do nothing without hosts. */
#pragma once

#include "tuner/devices/fleet.h"

status hosts_plan(const fleet *all, const recommendation *advised, message *why);
status hosts_survey(fleet *all, const recommendation *advised, message *why);
status hosts_check(fleet *all, const recommendation *expected, message *why);

/* Journals and changes those that differ, a canary first. It leaves a failure for hosts_restore. */
status hosts_change(fleet *all, int64_t study_id, message *why);

/* Undoes each host's entries, if the fleet is applying. */
status hosts_restore(fleet *all, message *why);
