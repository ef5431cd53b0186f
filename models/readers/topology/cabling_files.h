/* The kinds of file that give cabling: a plan, or the LLDP tables of all switches. */
#pragma once

#include "models/readers/topology/cabling.h"

enum { CABLING_LIMIT_BYTES = 64 << 20 };

extern const file_format dot_format, containerlab_format, lldp_format;

bool format_is_cabling(const file_format *format);

/* Reads and settles the files, which are a plan or several LLDP tables. */
status cabling_read(const text_file *files, int count, cabling *cabled, message *why);
