#include "tuner/adapt/predictor.h"

#include "tuner/json/json.h"
#include "tuner/study/stored_scenario.h"

/* Time is nearly a step function of the credit, so credits are whole numbers of pieces. */
static const int PIECES_IN_FLIGHT[] = {1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 64};

static interval range_of(const scenario *model, setting_id id)
{
    const int own = settings_find(&model->current, id, model->jobs->name);
    const varied_setting *varied = scenario_varied(model, own >= 0 ? own : (int)id);
    return varied ? varied->range : setting_table[id].searched;
}

static void widen(interval *span, double value)
{
    *span = span->high == 0 ? (interval){value, value}
                            : (interval){lesser(span->low, value), greater(span->high, value)};
}

static bool add_candidate(predictor *self, schedule added)
{
    const schedule *own = self->candidates.items;
    if (self->candidates.count > 0 && own->partition_bytes == added.partition_bytes &&
        own->credit_bytes == added.credit_bytes)
        return true;
    widen(&self->spans[AT_PARTITION], added.partition_bytes);
    widen(&self->spans[AT_PIECES], pieces_in_flight(added));
    return LIST_PUSH(&self->memory, &self->candidates, added);
}

/* Partitions grow by the root of two, until one holds the largest tensor. */
static status list_candidates(predictor *self, message *why)
{
    const scenario *model = &self->model;
    const interval partitions = range_of(model, SETTING_PARTITION), credits = range_of(model, SETTING_CREDIT);
    bool is_added = add_candidate(
        self, (schedule){settings_for_job(&model->current, SETTING_PARTITION, model->jobs->name),
                         settings_for_job(&model->current, SETTING_CREDIT, model->jobs->name)});
    double partition = 0;
    for (int step = 0; is_added && partition < lesser(partitions.high, model->jobs->largest_tensor_bytes);
         step++) {
        partition = lesser(1000 * round(partitions.low * pow(2, step / 2.0) / 1000), partitions.high);
        for (int i = 0; is_added && i < COUNT_OF(PIECES_IN_FLIGHT); i++) {
            const double credit = PIECES_IN_FLIGHT[i] * partition;
            is_added = credit < credits.low || credit > credits.high ||
                       add_candidate(self, (schedule){partition, credit});
        }
    }
    return is_added ? STATUS_OK : OUT_OF_MEMORY(why);
}

static perceptron empty_net(arena *memory)
{
    const int weight_count = PERCEPTRON_MAX_MEMBERS * perceptron_weight_count(PREDICTOR_DIMENSIONS);
    return (perceptron){PREDICTOR_DIMENSIONS, 0, ARENA_NEW(memory, double, weight_count)};
}

static status load_scenario(predictor *self, const char *path, message *why)
{
    const adapting_plan *plan = &self->model.adapting;
    TRY(scenario_load(&self->files, path, &self->model, why));
    if (plan->horizon == 0)
        return BAD_INPUT(
            why,
            "%s: adapt changes partition and credit, so it needs one workload with framework: bytescheduler",
            path);
    self->spans[AT_BANDWIDTH] = (interval){plan->low.bandwidth_bps, plan->high.bandwidth_bps};
    self->spans[AT_COMPUTE_SPEED] = (interval){plan->low.compute_speed, plan->high.compute_speed};
    self->spans[AT_WORKERS] = (interval){plan->low.workers, plan->high.workers};
    self->net = empty_net(&self->memory);
    self->spread = empty_net(&self->memory);
    return self->net.weights && self->spread.weights ? list_candidates(self, why) : OUT_OF_MEMORY(why);
}

status predictor_create(predictor *self, const char *db_path, const char *scenario_path, uint64_t seed,
                        message *why)
{
    TRY(load_scenario(self, scenario_path, why));
    self->record = (predictor_record){.scenario_path = self->model.path, .seed = seed};
    const stored_file *stored = stored_files_of(&self->files, &self->memory);
    if (!stored)
        return OUT_OF_MEMORY(why);
    TRY(db_open(db_path, DB_CREATE, &self->db, why));
    return db_add_predictor(self->db, &self->record, stored, self->files.files.count, why);
}

static json_t *encode_net(const perceptron *net)
{
    json_t *weights = json_array();
    for (int w = 0; w < net->member_count * perceptron_weight_count(net->dimensions); w++)
        append_item(&weights, encode_number(net->weights[w]));
    return weights;
}

status predictor_store(predictor *self, message *why)
{
    json_t *model =
        json_pack("{si so so so so}", "trials", self->trial_count, "typical_us",
                  encode_number(self->typical_us), "held_out_error", encode_number(self->held_out_error),
                  "weights", encode_net(&self->net), "spread_weights", encode_net(&self->spread));
    TRY(write_json(model, EXACT_DIGITS, &self->memory, &self->record.model, why));
    return db_finish_predictor(self->db, self->record.id, self->record.model, why);
}

static bool decode_net(const json_t *weights, perceptron *net)
{
    const size_t count = json_array_size(weights), each = (size_t)perceptron_weight_count(net->dimensions);
    if (count == 0 || count % each != 0 || count / each > PERCEPTRON_MAX_MEMBERS)
        return false;
    net->member_count = (int)(count / each);
    for (size_t w = 0; w < count; w++)
        net->weights[w] = json_number_value(json_array_get(weights, w));
    return true;
}

static bool decode_model(const json_t *model, predictor *self)
{
    const json_t *spread = json_object_get(model, "spread_weights");
    self->typical_us = number_member(model, "typical_us");
    return self->typical_us > 0 && decode_net(json_object_get(model, "weights"), &self->net) &&
           (!spread || decode_net(spread, &self->spread));
}

status predictor_open(predictor *self, const char *db_path, int64_t id, message *why)
{
    json_t *model;
    TRY(db_open(db_path, DB_READ, &self->db, why));
    TRY(db_find_predictor(self->db, id, &self->memory, &self->record, why));
    TRY(db_read_predictor_files(self->db, self->record.id, take_stored_file, &self->files, why));
    self->files.is_sealed = true;
    TRY(load_scenario(self, self->record.scenario_path, why));
    TRY(read_json(self->record.model, &model, why));
    const bool is_whole = decode_model(model, self);
    json_decref(model);
    return is_whole ? STATUS_OK
                    : BAD_INPUT(why, "%s: predictor %lld is damaged", db_path, (long long)self->record.id);
}

void predictor_release(predictor *self)
{
    db_close(self->db);
    scenario_release(&self->model);
    files_release(&self->files);
    arena_release(&self->memory);
}

bool predictor_locate(const predictor *self, const conditions *now, schedule used, double *point)
{
    static const double SLACK = 1.1;
    const double values[PREDICTOR_DIMENSIONS] = {now->bandwidth_bps, now->compute_speed, now->workers,
                                                 used.partition_bytes, pieces_in_flight(used)};
    bool is_inside = true;
    for (int d = 0; d < PREDICTOR_DIMENSIONS; d++) {
        const interval span = self->spans[d];
        point[d] =
            span.high > span.low ? clamped(log(values[d] / span.low) / log(span.high / span.low), 0, 1) : 0.5;
        is_inside &= values[d] * SLACK >= span.low && values[d] <= span.high * SLACK;
    }
    return is_inside;
}

/* ---- Simulating ---- */

typedef struct {
    const predictor_workers *with;
    uint64_t first_seed;
    predictor_trial *trials;
    settings *values;
    double tolerance;
} batch;

static run_request describe(void *context, int index)
{
    const batch *all = context;
    const predictor_trial *trial = &all->trials[index];
    return (run_request){&all->values[index],
                         0,
                         {.engine = &sim_fluid_engine,
                          .seed = all->first_seed + (uint64_t)trial->number,
                          .tolerance = all->tolerance,
                          .under = {trial->bandwidth_bps, trial->compute_speed, trial->workers},
                          .cancel = all->with->cancel}};
}

static status receive(void *context, int index, const evaluation *outcome, const char *stall, message *why)
{
    (void)why;
    ((batch *)context)->trials[index].iteration_time_us =
        stall ? NAN : outcome->measured.of[METRIC_ITERATION_TIME];
    return STATUS_OK;
}

status predictor_simulate(const predictor *self, const predictor_workers *with, uint64_t first_seed,
                          predictor_trial *trials, int count, message *why)
{
    arena memory = {0};
    batch all = {with, first_seed, trials, ARENA_NEW(&memory, settings, count), self->model.tuning.tolerance};
    if (!all.values)
        return OUT_OF_MEMORY(why);
    for (int i = 0; i < count; i++) {
        all.values[i] = self->model.current;
        for (setting_entry *entry = all.values[i].entries;
             entry < all.values[i].entries + all.values[i].count; entry++)
            if (entry->key.id == SETTING_PARTITION || entry->key.id == SETTING_CREDIT)
                entry->value =
                    entry->key.id == SETTING_PARTITION ? trials[i].partition_bytes : trials[i].credit_bytes;
    }
    const status code = with->workers->run(with->workers, &self->model,
                                           &(request_list){count, describe, receive, .context = &all}, why);
    arena_release(&memory);
    return code;
}
