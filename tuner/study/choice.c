#include "tuner/study/choice.h"

#include "db/confirmations.h"

#include <math.h>

status choice_read(study *self, int trial, trial_row *row, message *why)
{
    stored_trials past;
    TRY(history_read(self, trial, trial + 1, &past, why));
    if (past.records.count == 0)
        return BAD_INPUT(why, "study %lld has no trial %d; 'rocetune trials' lists them",
                         (long long)self->record.id, trial);
    TRY(history_row(&past, 0, row, why));
    return isnan(row->gain)
               ? BAD_INPUT(why, "trial %d is %s, so there is nothing to confirm", trial, row->state)
               : STATUS_OK;
}

status choice_find(study *self, const study_result *result, int trial, const choice_result **found,
                   message *why)
{
    const char *text;
    choice_result judged = {.trial = -1};
    TRY(db_find_confirmation(self->db, self->record.id, trial, &self->memory, &text, why));
    if (text)
        TRY(read_choice(text, &self->memory, &judged, why));
    for (int i = 0; !text && result && i < result->finalists.count; i++) {
        const entrant_summary *each = &result->finalists.items[i];
        if (each->trial && each->trial->number == trial)
            judged = (choice_result){.trial = trial,
                                     .is_confirmed = result->confirmation.is_semifinal_on_packets,
                                     .gain = each->gain,
                                     .is_within_limits = each->is_within_limits,
                                     .chosen = each->taken};
    }
    *found = text || judged.trial == trial ? BOXED(&self->memory, choice_result, judged) : NULL;
    return self->memory.exhausted ? OUT_OF_MEMORY(why) : STATUS_OK;
}
