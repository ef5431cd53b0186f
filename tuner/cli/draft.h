/* A scenario in the making: lines that are stated or assumed, and what the files gave. */
#pragma once

#include "models/readers/topology/cabling_plan.h"
#include "tuner/cli/options.h"

typedef enum { FABRIC, WORKLOAD, SETTINGS, TUNE, SECTION_COUNT } section_id;

typedef struct {
    section_id section;
    const char *key, *value, *comment;
    bool is_assumed;
    bool is_left_open; /* it is written as a comment, so that a study guards against other values */
} draft_line;

typedef struct {
    const arguments *given;
    LIST_OF(draft_line) lines;
    const char
        *files[ROLE_NONE]; /* as YAML, by role; those of the settings, NCCL and LLDP are a list's items */
    LIST_OF(text_file) cabling_files;
    int gpus, gpus_per_server;
    reading model, launch; /* of a config.json and of Megatron's arguments, or empty */
    reading cabling_found;
    cabling cabled;
    const char *inventory_text;
    bool has_marking, has_buffer;
    file_set set;
} draft;

draft_line *draft_find(const draft *self, section_id section, const char *key);

/* What comes first stays, so --key wins. A NULL value adds nothing. The arena is checked at the end. */
void draft_state(draft *self, section_id section, const char *key, const char *value, const char *comment);
void draft_assume(draft *self, section_id section, const char *key, const char *value, const char *comment);

void draft_leave_open(draft *self, section_id section, const char *key, const char *value,
                      const char *comment);

/* How a large model is trained: as its launch says, or else in a usual way. */
void draft_training(draft *self);
