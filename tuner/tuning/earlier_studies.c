#include "tuner/tuning/earlier_studies.h"

#include "common/random.h"
#include "tuner/samples/codec.h"
#include "tuner/study/history.h"
#include "tuner/study/stored_result.h"
#include "tuner/tuning/warm_start.h"

#include <math.h>

enum { MOST_SOURCES = 4 };

/* From a host to the cores and down again. */
enum { SHAPE_ROUNDS = 2 * FABRIC_TOP_TIER };

/* What one study offers. The texts are in the new study's memory. */
typedef struct {
    int64_t id;
    const char *advice; /* NULL unless it ended with a change */
    int trial_count;
    const char *trials[MOST_WARM_TRIALS];
} offer;

typedef struct {
    study *subject;
    database *db;
    uint64_t shape;
    int alike_count; /* studies of the same fabric, whether or not they offer anything */
    int offer_count;
    offer offers[MOST_SOURCES];
} gathering;

static uint64_t hash_with(uint64_t hash, double value)
{
    return hash_pair(hash, hash_bytes(&value, sizeof value));
}

/* A hash of the wiring, speeds and buffers, which no name or numbering affects: in each round a node takes in
 * the sum of its neighbours' hashes (colour refinement). PFC's alpha is left out, since advice may change it.
 */
static status hash_shape(const sim_network *network, arena *memory, uint64_t *shape, message *why)
{
    uint64_t *own = ARENA_NEW(memory, uint64_t, network->node_count),
             *around = ARENA_NEW(memory, uint64_t, network->node_count);
    if (!own || !around)
        return OUT_OF_MEMORY(why);
    for (int n = 0; n < network->node_count; n++)
        own[n] = hash_with(network->nodes[n].is_switch, round(network->nodes[n].shared_bytes));
    for (int pass = 0; pass < SHAPE_ROUNDS; pass++) {
        for (const sim_port *port = network->ports; port < network->ports + network->port_count; port++)
            around[port->node] +=
                hash_with(hash_with(own[port->peer], port->speed_bps), round(port->headroom_bytes));
        for (int n = 0; n < network->node_count; n++) {
            own[n] = hash_pair(own[n], around[n]);
            around[n] = 0;
        }
    }
    *shape = 0;
    for (int n = 0; n < network->node_count; n++)
        *shape += own[n];
    return STATUS_OK;
}

static status offer_advice(study *earlier, arena *memory, offer *made, message *why)
{
    study_result result;
    settings values = earlier->model.current;
    TRY(study_read_result(earlier, &result, why));
    if (!result.is_change)
        return STATUS_OK;
    TRY(setting_list_apply(&result.recommended.values, &values, why));
    return write_candidate(&earlier->model, &values, NULL, memory, &made->advice, why);
}

/* Those that kept the limits, and did better than that study's own trial 0. */
static status offer_trials(study *earlier, arena *memory, offer *made, message *why)
{
    stored_trials past;
    trial_set trials;
    TRY(history_read(earlier, 0, MAX_TRIALS, &past, why));
    if (past.records.count == 0)
        return STATUS_OK;
    TRY(trials_open(&earlier->model, past.records.count, &earlier->memory, &trials, why));
    const search_score today = {past.records.items->objective, past.records.items->excess};
    for (const trial_record *record = past.records.items; record < LIST_END(&past.records); record++) {
        const search_score score = {record->objective, record->excess};
        settings values = earlier->model.current;
        TRY(read_settings(record->settings, &values, why));
        trials_place(&trials, trials.count, &values);
        trials.believed[trials.count++] =
            score.excess <= 0 && search_score_beats(score, today) ? score : (search_score){NAN, 0};
    }
    int picked[MOST_WARM_TRIALS];
    made->trial_count = trials_pick(&trials, false, MOST_WARM_TRIALS, picked);
    for (int i = 0; i < made->trial_count; i++)
        made->trials[i] = kept_text(memory, past.records.items[picked[i]].settings);
    return memory->exhausted ? OUT_OF_MEMORY(why) : STATUS_OK;
}

static status consider(gathering *state, study *earlier, int64_t id, message *why)
{
    uint64_t shape;
    offer made = {.id = id};
    TRY(study_read(earlier, state->db, id, why));
    TRY(hash_shape(&earlier->model.net.network, &earlier->memory, &shape, why));
    if (shape != state->shape)
        return STATUS_OK;
    TRY(offer_advice(earlier, &state->subject->memory, &made, why));
    TRY(offer_trials(earlier, &state->subject->memory, &made, why));
    state->alike_count++;
    if (made.advice || made.trial_count > 0)
        state->offers[state->offer_count++] = made;
    return STATUS_OK;
}

static status collect_offers(gathering *state, message *why)
{
    study *subject = state->subject;
    int64_t id;
    TRY(db_study_before(state->db, INT64_MAX, &id, why));
    while (id > 0 && state->offer_count < MOST_SOURCES) {
        study earlier = {0};
        const status code = consider(state, &earlier, id, why);
        study_release(&earlier);
        if (code == STATUS_BAD_INPUT)
            warnings_note(&subject->model.noticed, "the warm start leaves out study %lld: %s", (long long)id,
                          why->text);
        else
            TRY(code);
        TRY(db_study_before(state->db, id, &id, why));
    }
    return STATUS_OK;
}

/* A file that is missing has no studies, and one that is foreign is refused when the study is added. */
static status look_through(gathering *state, const char *db_path, message *why)
{
    status code = db_open(db_path, DB_READ, &state->db, why);
    if (code == STATUS_BAD_INPUT)
        return STATUS_OK;
    if (code == STATUS_OK)
        code = collect_offers(state, why);
    db_close(state->db);
    return code;
}

/* More are kept than will be tried, since some become equal if the search is narrowed. */
static warm_starts in_order(const gathering *state, arena *memory)
{
    warm_starts starts = {0};
    for (int turn = -1; turn < MOST_WARM_TRIALS; turn++)
        for (const offer *each = state->offers; each < state->offers + state->offer_count; each++) {
            const char *text = turn < 0 ? each->advice : each->trials[turn];
            if (text)
                (void)LIST_PUSH(memory, &starts, (warm_start){each->id, text});
        }
    return starts;
}

status gather_warm_starts(study *self, const char *db_path, warm_starts *starts, message *why)
{
    gathering state = {.subject = self};
    trial_set trials;
    TRY(hash_shape(&self->model.net.network, &self->memory, &state.shape, why));
    TRY(look_through(&state, db_path, why));
    *starts = in_order(&state, &self->memory);
    TRY(trials_open(&self->model, 1, &self->memory, &trials, why));
    TRY(warm_start_carry_over(starts, &trials, why));
    if (trials.warm.count == 0) {
        *starts = (warm_starts){0};
        warnings_note(
            &self->model.noticed, "no warm start, so this is an ordinary study: %s %s", db_path,
            state.alike_count == 0
                ? "has no earlier study with this fabric's wiring, speeds and buffers"
                : "has studies of this fabric, but none found anything better in what this one varies");
    }
    return self->memory.exhausted || self->model.memory.exhausted ? OUT_OF_MEMORY(why) : STATUS_OK;
}
