/* The hosts' part of a push, a check and a rollback. All do nothing without hosts. */
#pragma once

#include "tuner/fleet/fleet.h"
#include "tuner/study/recommendation.h"

status hosts_plan(const fleet *all, const recommendation *advised, message *why);
status hosts_survey(fleet *all, const recommendation *advised, message *why);
status hosts_check(fleet *all, const recommendation *expected, message *why);

/* Journals and changes those that differ, a canary first. It leaves a failure for hosts_restore. */
status hosts_change(fleet *all, int64_t study_id, message *why);

/* Undoes each host's entries, if the fleet is applying. */
status hosts_restore(fleet *all, message *why);

/* "rpg_ai_rate 5 -> 50, rpg_gd 11 -> 10 on eth1": from what it held to what is wanted; or "". */
message fleet_host_changes(const fleet *all, const fleet_host *one);
