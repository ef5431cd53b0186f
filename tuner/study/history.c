#include "tuner/study/history.h"

#include "tuner/samples/codec.h"

#include <math.h>
#include <string.h>

static status copy_trial(const trial_record *record, void *context, message *why)
{
    stored_trials *past = context;
    trial_record copy = *record;
    copy.settings = arena_copy_text(past->memory, record->settings, strlen(record->settings));
    if (record->metrics)
        copy.metrics = arena_copy_text(past->memory, record->metrics, strlen(record->metrics));
    return LIST_PUSH(past->memory, &past->records, copy) && !past->memory->exhausted ? STATUS_OK
                                                                                     : OUT_OF_MEMORY(why);
}

status history_read(study *self, int first, int end, stored_trials *past, message *why)
{
    *past = (stored_trials){.model = &self->model, .memory = &self->memory};
    return db_read_trials(self->db, self->record.id, first, end, copy_trial, past, why);
}

status history_row(const stored_trials *past, int index, trial_row *row, message *why)
{
    const trial_record *record = &past->records.items[index];
    json_t *measured = NULL;
    *row = (trial_row){.number = record->number,
                       .state = record->model_version == 0 ? "pending"
                                : record->metrics          ? "complete"
                                                           : "stalled",
                       .values = past->model->current,
                       .gain = 0 - expm1(record->objective),
                       .is_within_limits = record->excess <= 0};
    TRY(read_settings(record->settings, &row->values, why));
    if (record->metrics)
        TRY(read_json(record->metrics, &measured, why));
    row->measured = decode_metrics(measured);
    json_decref(measured);
    return STATUS_OK;
}
