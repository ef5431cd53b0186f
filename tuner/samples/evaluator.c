#include "tuner/samples/evaluator.h"

#include "common/clock.h"
#include "tuner/samples/codec.h"

#include <math.h>
#include <string.h>

/* Quick runs are stored together when their sample is complete, or after this long. */
static const double LONGEST_UNSTORED_S = 0.25;

/* Until a packet run has been timed, the time left assumes that it costs so many fluid runs. */
static const double PACKET_COST_GUESS = 10, PROBED_COST_GUESS = 4;

typedef struct {
    sample *taken;
    evaluation_key key;
    bool *is_known; /* [job_count][seed_count] */
    int missing_count;
    int stalled_run; /* the first that did, so that the reason does not depend on timing */
    LIST_OF(evaluation_record) unstored;
} sample_work;

typedef struct {
    int sample, run;
} missing_run;

typedef struct {
    evaluator *bench;
    const assay *how;
    const sample_listener *listener;
    evaluator_tally *tally;
    job_span jobs;
    arena *memory, scratch;
    sample_work *works;
    int count, filling; /* the sample that stored runs are being read into */
    LIST_OF(missing_run) missing;
    double stored_at_s;
} measurement;

/* Guards' runs are left out of the count, and so show as part of the cost of the others. */
static double counted(const measurement *round)
{
    return round->how->only.count == 0;
}

static status keep_run(measurement *round, sample_work *work, int run, const evaluation *outcome,
                       const char *stall, message *why)
{
    work->is_known[run] = true;
    work->missing_count--;
    round->tally->done += counted(round);
    if (!stall) {
        work->taken->runs[run] = *outcome;
    } else if (!work->taken->stall || run < work->stalled_run) {
        work->stalled_run = run;
        work->taken->stall = arena_copy_text(round->memory, stall, strlen(stall));
    }
    return round->memory->exhausted ? OUT_OF_MEMORY(why) : STATUS_OK;
}

static status recall_run(const evaluation_record *record, void *context, message *why)
{
    measurement *round = context;
    const uint64_t seed_index = record->seed - round->how->options.seed;
    if (seed_index >= (uint64_t)round->how->seed_count || record->workload < round->jobs.first ||
        record->workload >= round->jobs.first + round->jobs.count)
        return STATUS_OK;
    evaluation outcome;
    const status code = read_outcome(record->outcome, &outcome, why);
    if (code != STATUS_OK && code != STATUS_STALLED)
        return code;
    return keep_run(round, &round->works[round->filling],
                    (record->workload - round->jobs.first) * round->how->seed_count + (int)seed_index,
                    &outcome, code == STATUS_STALLED ? why->text : NULL, why);
}

static status recall_sample(measurement *round, int index, message *why)
{
    const evaluator *bench = round->bench;
    const run_options *options = &round->how->options;
    sample_work *work = &round->works[index];
    const char *text;
    work->key = (evaluation_key){.model_version = MODEL_VERSION,
                                 .engine = sim_engine_name(options->engine),
                                 .phase_share = options->packet_share > 0 ? options->packet_share : 1,
                                 .tolerance = options->tolerance};
    round->filling = index;
    TRY(write_candidate(bench->model, &work->taken->values, work->taken->halfway_from, &round->scratch, &text,
                        why));
    TRY(db_candidate(bench->db, bench->study, text, &work->key.candidate, why));
    return db_read_evaluations(bench->db, &work->key, recall_run, round, why);
}

static status announce(const measurement *round, int index, message *why)
{
    const bool is_wanted = round->listener && round->works[index].missing_count == 0;
    return is_wanted ? round->listener->call(round->listener->context, index, why) : STATUS_OK;
}

static status open_sample(measurement *round, sample *taken, int index, message *why)
{
    const int run_count = round->jobs.count * round->how->seed_count;
    sample_work *work = &round->works[index];
    *work = (sample_work){
        .taken = taken, .is_known = ARENA_NEW(&round->scratch, bool, run_count), .missing_count = run_count};
    taken->jobs = round->jobs;
    taken->seed_count = round->how->seed_count;
    taken->runs = ARENA_NEW(round->memory, evaluation, run_count);
    taken->stall = NULL;
    if (!work->is_known || !taken->runs)
        return OUT_OF_MEMORY(why);
    if (round->bench->db)
        TRY(recall_sample(round, index, why));
    for (int run = 0; run < run_count; run++)
        if (!work->is_known[run] && !LIST_PUSH(&round->scratch, &round->missing, (missing_run){index, run}))
            return OUT_OF_MEMORY(why);
    return announce(round, index, why);
}

static run_request describe(void *context, int index)
{
    const measurement *round = context;
    const missing_run *wanted = &round->missing.items[index];
    const sample *taken = round->works[wanted->sample].taken;
    run_request task = {&taken->values, round->jobs.first + wanted->run / round->how->seed_count,
                        round->how->options};
    task.options.seed += (uint64_t)(wanted->run % round->how->seed_count);
    task.options.halfway_from = taken->halfway_from;
    task.options.cancel = round->bench->cancel;
    return task;
}

static status store_runs(measurement *round, message *why)
{
    for (sample_work *work = round->works; work < round->works + round->count; work++) {
        if (work->unstored.count > 0)
            TRY(db_add_evaluations(round->bench->db, &work->key, work->unstored.items, work->unstored.count,
                                   why));
        work->unstored.count = 0;
    }
    round->stored_at_s = clock_seconds();
    return STATUS_OK;
}

static status receive(void *context, int index, const evaluation *outcome, const char *stall, message *why)
{
    measurement *round = context;
    evaluator *bench = round->bench;
    const missing_run *ended = &round->missing.items[index];
    sample_work *work = &round->works[ended->sample];
    TRY(keep_run(round, work, ended->run, outcome, stall, why));

    const double now_s = clock_seconds();
    round->tally->timed += counted(round);
    round->tally->under_way = 0;
    round->tally->seconds += now_s - bench->last_result_s;
    bench->last_result_s = now_s;
    if (bench->db) {
        const run_request task = describe(round, index);
        evaluation_record record = {.workload = task.job, .seed = task.options.seed};
        TRY(write_json(encode_outcome(outcome, stall), EXACT_DIGITS, &round->scratch, &record.outcome, why));
        if (!LIST_PUSH(&round->scratch, &work->unstored, record))
            return OUT_OF_MEMORY(why);
        if (work->missing_count == 0 || now_s - round->stored_at_s > LONGEST_UNSTORED_S)
            TRY(store_runs(round, why));
    }
    if (bench->on_progress)
        bench->on_progress(bench);
    return announce(round, ended->sample, why);
}

static void advance(void *context, double share_done, double seconds)
{
    const measurement *round = context;
    const double at_once = lesser(round->bench->workers->size, round->missing.count);
    if (counted(round) > 0) {
        round->tally->guessed_s = seconds / share_done / at_once;
        round->tally->under_way = share_done * at_once;
    }
    if (round->bench->on_progress)
        round->bench->on_progress(round->bench);
}

static status measure(measurement *round, sample *samples, message *why)
{
    evaluator *bench = round->bench;
    if (bench->cancel && atomic_load(bench->cancel))
        return FAIL(STATUS_INTERRUPTED, why, "interrupted");
    round->works = ARENA_NEW(&round->scratch, sample_work, round->count);
    if (!round->works)
        return OUT_OF_MEMORY(why);
    for (int i = 0; i < round->count; i++)
        TRY(open_sample(round, &samples[i], i, why));

    round->stored_at_s = clock_seconds();
    if (bench->last_result_s == 0 || round->missing.count == 0)
        bench->last_result_s = round->stored_at_s;
    const request_list requests = {round->missing.count, describe, receive, advance, round};
    return bench->workers->run(bench->workers, bench->model, &requests, why);
}

status evaluator_measure(evaluator *bench, const assay *how, sample *samples, int count,
                         const sample_listener *listener, arena *memory, message *why)
{
    measurement round = {.bench = bench,
                         .how = how,
                         .listener = listener,
                         .tally = evaluator_tally_for(bench, how->options.engine),
                         .jobs = how->only.count > 0 ? how->only : (job_span){0, bench->model->job_count},
                         .memory = memory,
                         .count = count};
    const status code = measure(&round, samples, why);
    arena_release(&round.scratch);
    return code;
}

/* 0 if nothing is known. */
static double seconds_each(const evaluator_tally *tally)
{
    return tally->timed > 0 ? tally->seconds / tally->timed : tally->guessed_s;
}

static double runs_left(const evaluator_tally *tally)
{
    return greater(tally->expected - tally->done - tally->under_way, 0);
}

double evaluator_seconds_left(const evaluator *bench)
{
    const double fluid_s = seconds_each(&bench->fluid), packet_s = seconds_each(&bench->packet);
    if (fluid_s + packet_s == 0)
        return NAN;
    const double cost = bench->is_probing ? PROBED_COST_GUESS : PACKET_COST_GUESS;
    return (fluid_s > 0 ? fluid_s : packet_s / cost) * runs_left(&bench->fluid) +
           (packet_s > 0 ? packet_s : fluid_s * cost) * runs_left(&bench->packet);
}
