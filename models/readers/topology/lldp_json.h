/* LLDP neighbours as JSON. */
#pragma once

#include "models/readers/topology/lldp.h"

/* lldpctl's JSON in both its forms, NVUE's or EOS's. */
status lldp_read_json(const text_file *file, const char *start, size_t length, const char *reporter,
                      lldp_survey *survey, message *why);
