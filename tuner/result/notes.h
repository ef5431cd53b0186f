/* What the operator should know beside a result. */
#pragma once

#include "tuner/json/form.h"

typedef struct {
    const char *kind; /* for scripts */
    const char *text; /* for people */
} note;

typedef LIST_OF(note) note_list;

extern const json_form note_form;

/* When memory runs out, the arena says so. */
typedef struct {
    note_list notes;
    arena *memory;
} note_taker;

void add_note(note_taker *taken, const char *kind, const message *text);
