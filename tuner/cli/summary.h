/* Samples and notes, for people. */
#pragma once

#include "tuner/result/result.h"

/* Each workload's metrics and hottest links. */
status print_sample(const sample_summary *taken, message *why);

/* Those of a comparison, the current settings first. */
status print_alternatives(const alternative_summaries *alternatives, message *why);
void print_alternatives_as_csv(const alternative_summaries *alternatives);

/* The current metrics, with their limits. `other` is a sample to show beside them, or NULL. */
status print_comparison(const sample_summary *current, const limit_list *limits, const sample_summary *other,
                        const char *title, message *why);

/* The hottest links and the stragglers of the current settings' sample. */
status print_trouble_spots(const sample_summary *current, message *why);

/* `whose` and the caveat may be "". */
void print_remedies(const sample_summary *taken, const char *whose, const char *caveat);

void print_notes(const note_list *notes);
