/* Private: the keys of a config.json, under their several names and with their family's defaults. */
#pragma once

#include "models/parsing/json_file.h"
#include "models/parsing/names.h"
#include "models/readers/reading.h"
#include "models/readers/transformer/hf_families.h"

enum { HF_REQUIRED = -1 };

/* It keeps its first refusal, so that a run of reads needs one check. */
typedef struct {
    json_t *root, *decoder; /* the same, unless the decoder is a part of a larger model */
    const char *type;       /* the decoder's */
    const hf_family *family;
    unsigned traits;   /* the family's, as the file amends them */
    message defaulted; /* the keys whose defaults were taken */
    text_list asked;   /* the keys that were found */
    arena *memory;
    status code;
    message *why;
} hf_keys;

/* The first of the keys that is there, or else the family's default, or else the fallback. It is at least 1
 * unless the fallback is 0. */
int hf_size(hf_keys *from, const char *const *keys, int high, int fallback);

bool hf_flag(const hf_keys *from, const char *const *keys, bool fallback);

/* Whether the decoder has one of them, other than as null, false, 0 or an empty list. */
bool hf_has(const hf_keys *from, const char *const *keys);
