/* SONiC's BUFFER_POOL, BUFFER_PG and BUFFER_PROFILE. */
#pragma once

#include "models/readers/device_settings/sonic_tables.h"

/* The lossless pool, and the threshold and headroom of the ports that use it. */
status sonic_read_buffer(json_t *root, const char *path, reading *found, message *why);
