#include "tuner/study/choice.h"

#include "db/confirmations.h"
#include "tuner/study/findings.h"
#include "tuner/study/history.h"
#include "tuner/study/result.h"

#include <math.h>

static status read_trial(study *self, int trial, trial_row *row, message *why)
{
    history past;
    TRY(history_read(self, trial, trial + 1, &past, why));
    if (past.records.count == 0)
        return BAD_INPUT(why, "study %lld has no trial %d; 'rocetune trials' lists them",
                         (long long)self->record.id, trial);
    TRY(history_row(&past, 0, row, why));
    return isnan(row->gain)
               ? BAD_INPUT(why, "trial %d is %s, so there is nothing to confirm", trial, row->state)
               : STATUS_OK;
}

status choice_check(study *self, int trial, message *why)
{
    trial_row row;
    return read_trial(self, trial, &row, why);
}

status choice_confirm(study *self, int trial, json_t **result, message *why)
{
    trial_row row;
    const char *text;
    verdict *reached = ARENA_NEW(&self->memory, verdict, 1);
    if (!reached)
        return OUT_OF_MEMORY(why);
    TRY(read_trial(self, trial, &row, why));
    study_prepare(self);
    TRY(verdict_on_choice(self, &row.values, reached, why));
    TRY(write_json(encode_choice(self, trial, reached), SHOWN_DIGITS, &self->memory, &text, why));
    TRY(db_put_confirmation(self->bench.db, self->record.id, trial, text, why));
    return read_json(text, result, why);
}

status choice_find(study *self, const json_t *study_result, int trial, json_t **found, message *why)
{
    const char *text;
    *found = NULL;
    TRY(db_find_confirmation(self->bench.db, self->record.id, trial, &self->memory, &text, why));
    if (text)
        return read_json(text, found, why);
    size_t i;
    json_t *finalist;
    json_array_foreach (json_object_get(study_result, "finalists"), i, finalist)
        if (number_member(finalist, "trial") == trial) {
            *found = json_copy(finalist);
            put_member(found, "confirmed", json_boolean(semifinal_was_on_packets(study_result)));
            return *found ? STATUS_OK : OUT_OF_MEMORY(why);
        }
    return STATUS_OK;
}
