/* A cause of delay, as a study or `explain` shows it. docs/reference/json.md lists the fields. */
#pragma once

#include "models/evaluation/relief.h"
#include "tuner/json/form.h"

/* By the names of its ends. */
typedef struct {
    const char *a, *b;
} named_link;

typedef LIST_OF(named_link) named_links;

static inline named_link name_link(const link_ends *ends, arena *memory)
{
    return (named_link){kept_text(memory, ends->a.text), kept_text(memory, ends->b.text)};
}

typedef struct {
    const char *advice;
    const char *changes; /* as `compare` takes them; or NULL if that cannot say it */
    double gain;
} tried_remedy;

typedef struct {
    cause_kind kind;
    double time_us, share;
    const char *text;
    named_links links;
    text_list hosts;
    LIST_OF(tried_remedy) remedies;
    double ratio; /* of oversubscription; else NaN */
} cause_summary;

typedef LIST_OF(cause_summary) cause_summaries;

extern const json_form named_link_form, cause_form;

/* "48% of the iteration: ...". */
message cause_line(const cause_summary *shown);

#define NO_CAUSE_FOUND \
    "No cause of delay costs 1% of the iteration. What is left is compute, and the time that the bytes need on the wire."
