/* LLDP neighbours as switches print them: tables, lldpctl's blocks, or JSON. */
#pragma once

#include "models/readers/topology/lldp.h"
#include "models/readers/topology/lldp_owner.h"

/* Into LLDP_LINE_BYTES, without the spaces at its end. */
void lldp_copy_line(const char *start, size_t length, char *line);

/* Whether it heads a table, or one of lldpctl's blocks. */
bool lldp_is_heading(const char *line);

/* `owner` holds until a line names another. */
status lldp_read_text(const text_file *file, lldp_owner owner, lldp_survey *survey, message *why);
