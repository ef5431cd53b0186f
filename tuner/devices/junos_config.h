/* Junos's `class-of-service` in JSON, as far as ECN goes. An interface or a traffic-control profile names a
 * scheduler map. That gives a forwarding class, and so a queue, its scheduler, which names a drop profile:
 *
 *     drop-profiles NAME interpolate { fill-level [ 55 90 ]; drop-probability [ 0 100 ]; } */
#pragma once

#include "tuner/devices/driver.h"

/* The drop profiles of the queue, whether or not its schedulers mark. */
status junos_find_profiles(const json_t *service, int queue, profile_set *found, message *remark,
                           message *why);

/* Fills in the thresholds of the named profile. `buffer_bytes` may be 0, for unknown. */
status junos_read_profile(const json_t *service, double buffer_bytes, profile *values, message *why);

/* Whether the queue uses the profile, and everywhere to mark rather than to drop. */
bool junos_profile_marks(const json_t *service, int queue, const char *name);

bool junos_has_profile(const json_t *service, const char *name);
