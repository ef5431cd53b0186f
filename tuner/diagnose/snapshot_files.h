/* A snapshot on disk: one file, or a folder with files at any depth. */
#pragma once

#include "models/readers/counters/counters.h"

enum { MAX_SNAPSHOT_FILES = 1 << 20, MAX_SNAPSHOT_DEPTH = 8 };

typedef LIST_OF(text_file) text_files;

/* Fills and settles `taken`. A folder's LLDP tables and cabling plans are added to `cabling_files`, unless
 * that is NULL, and live in the snapshot's arena. */
status snapshot_load(const char *path, snapshot *taken, text_files *cabling_files, message *why);
