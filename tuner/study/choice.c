#include "tuner/study/choice.h"

#include "db/confirmations.h"
#include "tuner/result/remarks.h"

#include <math.h>

status choice_read(study *self, int trial, trial_row *row, message *why)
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

status choice_find(study *self, const json_t *study_result, int trial, json_t **found, message *why)
{
    const char *text;
    *found = NULL;
    TRY(db_find_confirmation(self->db, self->record.id, trial, &self->memory, &text, why));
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
