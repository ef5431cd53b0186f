#include "tuner/mpi/ranks.h"

#include "common/clock.h"
#include "common/threads.h"

#include <mpi.h>
#include <string.h>

enum { TAG_NEW_SCENARIO, TAG_CHANGE, TAG_FILE_PATH, TAG_FILE_BYTES, TAG_ORDER, TAG_ANSWER, TAG_DISMISSAL };

/* MPI's own waiting spins, and would take a core from a simulation. This sleeps a share of the time waited so
 * far. */
static const double NAP_SHARE = 0.05, SHORTEST_NAP_S = 10e-6, LONGEST_NAP_S = 2e-3;

/* These go as plain bytes, so all ranks must run the same program on the same kind of processor. */
typedef struct {
    int model_version, index, job;
    bool is_on_packets, is_halfway;
    run_options options; /* without its pointers */
    settings values, halfway_from;
} order;

typedef struct {
    int index;
    status code;
    evaluation outcome;
    message why;
} answer;

static void send_bytes(const void *bytes, size_t length, int rank, int tag)
{
    MPI_Send(bytes, (int)length, MPI_BYTE, rank, tag, MPI_COMM_WORLD);
}

static void receive_bytes(void *bytes, size_t length, const MPI_Status *waiting)
{
    MPI_Recv(bytes, (int)length, MPI_BYTE, waiting->MPI_SOURCE, waiting->MPI_TAG, MPI_COMM_WORLD,
             MPI_STATUS_IGNORE);
}

/* False if it is cancelled first. */
static bool await_message(const atomic_bool *cancel, MPI_Status *waiting)
{
    const double start_s = clock_seconds();
    for (int has_come = 0; !cancel || !atomic_load(cancel);) {
        MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &has_come, waiting);
        if (has_come)
            return true;
        clock_sleep(clamped(NAP_SHARE * (clock_seconds() - start_s), SHORTEST_NAP_S, LONGEST_NAP_S));
    }
    return false;
}

/* ---- Rank 0 ---- */

typedef struct {
    dispatcher on;
    rank_pool *pool;
    int size;
    atomic_int next;
} round_of_requests;

/* The scenario's own file comes first. */
static void share_scenario(const scenario *model, int size)
{
    for (int rank = 1; rank < size; rank++) {
        send_bytes("", 0, rank, TAG_NEW_SCENARIO);
        for (int i = 0; i < model->changes.count; i++)
            send_bytes(model->changes.items[i], strlen(model->changes.items[i]), rank, TAG_CHANGE);
        for (int i = 0; i < model->files->files.count; i++) {
            const source_file *file = &model->files->files.items[i];
            send_bytes(file->path, strlen(file->path) + 1, rank, TAG_FILE_PATH);
            send_bytes(file->bytes, file->length, rank, TAG_FILE_BYTES);
        }
    }
}

static void give_request(round_of_requests *round, int rank)
{
    const request_list *requests = round->on.requests;
    const int index = atomic_fetch_add(&round->next, 1);
    if (index >= requests->count)
        return;
    const run_request task = requests->describe(requests->context, index);
    order given = {.model_version = MODEL_VERSION,
                   .index = index,
                   .job = task.job,
                   .is_on_packets = task.options.engine == &sim_packet_engine,
                   .is_halfway = task.options.halfway_from != NULL,
                   .options = task.options,
                   .values = *task.values};
    if (given.is_halfway)
        given.halfway_from = *task.options.halfway_from;
    given.options.halfway_from = NULL;
    given.options.engine = NULL;
    given.options.cancel = NULL;
    send_bytes(&given, sizeof given, rank, TAG_ORDER);
    round->pool->outstanding++;
}

static status dispatch(round_of_requests *round, message *why)
{
    const atomic_bool *cancel = round->on.requests->describe(round->on.requests->context, 0).options.cancel;
    for (int rank = 1; rank < round->size; rank++)
        give_request(round, rank);
    while (round->pool->outstanding > 0) {
        MPI_Status waiting;
        answer got;
        if (!await_message(cancel, &waiting))
            return FAIL(STATUS_INTERRUPTED, why, "interrupted");
        receive_bytes(&got, sizeof got, &waiting);
        round->pool->outstanding--;
        give_request(round, waiting.MPI_SOURCE);
        *why = got.why;
        if (got.code == STATUS_FAILED)
            message_prepend(why, "rank %d: ", waiting.MPI_SOURCE);
        TRY(dispatch_hand_in(&round->on, got.index, got.code, &got.outcome, why));
    }
    return STATUS_OK;
}

static status work_here(round_of_requests *round, message *why)
{
    for (int index; (index = atomic_fetch_add(&round->next, 1)) < round->on.requests->count;)
        TRY(dispatch_run(&round->on, index, why));
    return STATUS_OK;
}

static status take_role(void *context, int role, message *why)
{
    round_of_requests *round = context;
    const status code = (role == 0 ? dispatch : work_here)(round, why);
    if (code != STATUS_OK)
        atomic_store(&round->next, round->on.requests->count);
    return code;
}

static status run_on_ranks(const worker_pool *self, const scenario *model, const request_list *requests,
                           message *why)
{
    round_of_requests round = {
        {self->simulate, model, requests, PTHREAD_MUTEX_INITIALIZER, 1}, self->state, self->size, 0};
    if (requests->count == 0)
        return STATUS_OK;
    if (round.pool->shared != model)
        share_scenario(model, self->size);
    round.pool->shared = model;
    return threads_for_each(2, 2, take_role, &round, why);
}

worker_pool pool_of_ranks(rank_pool *pool, int size)
{
    return (worker_pool){run_on_ranks, evaluate_job, size, pool};
}

void ranks_dismiss(int size)
{
    for (int rank = 1; rank < size; rank++)
        send_bytes("", 0, rank, TAG_DISMISSAL);
}

/* ---- The others ---- */

typedef struct {
    file_set files;
    text_list changes;
    const char *next_path;
    scenario model;
    bool is_loaded;
    status code; /* of loading; a failure is the answer to every order */
    message why;
} servant;

static void take_part_of_scenario(servant *self, const MPI_Status *waiting)
{
    int length;
    if (waiting->MPI_TAG == TAG_NEW_SCENARIO) {
        scenario_release(&self->model);
        files_release(&self->files);
        *self = (servant){.files.is_sealed = true};
    }
    MPI_Get_count(waiting, MPI_BYTE, &length);
    char *bytes = arena_take(&self->files.memory, (size_t)length + 1, 1);
    if (!bytes)
        MPI_Abort(MPI_COMM_WORLD, 1);
    receive_bytes(bytes, (size_t)length, waiting);
    if (waiting->MPI_TAG == TAG_FILE_PATH)
        self->next_path = bytes;
    else if (waiting->MPI_TAG == TAG_CHANGE)
        (void)LIST_PUSH(&self->files.memory, &self->changes, bytes);
    else if (waiting->MPI_TAG == TAG_FILE_BYTES)
        (void)LIST_PUSH(&self->files.memory, &self->files.files,
                        (source_file){.path = self->next_path, bytes, (size_t)length, NULL});
    if (self->files.memory.exhausted)
        self->code = OUT_OF_MEMORY(&self->why);
}

static status obey(servant *self, order *given, evaluation *outcome, message *why)
{
    if (given->model_version != MODEL_VERSION || self->files.files.count == 0)
        return FAIL(STATUS_FAILED, why, "it runs another version of rocetune");
    if (!self->is_loaded && self->code == STATUS_OK)
        self->code = scenario_load_changed(&self->files, self->files.files.items[0].path, self->changes,
                                           &self->model, &self->why);
    self->is_loaded = true;
    if (self->code != STATUS_OK)
        return FAIL(STATUS_FAILED, why, "%s", self->why.text);
    given->options.engine = given->is_on_packets ? &sim_packet_engine : &sim_fluid_engine;
    given->options.halfway_from = given->is_halfway ? &given->halfway_from : NULL;
    return evaluate_job(&self->model, &self->model.jobs[given->job], &given->values, &given->options, outcome,
                        why);
}

void ranks_serve(void)
{
    servant self = {.files.is_sealed = true};
    MPI_Status waiting;
    while (await_message(NULL, &waiting) && waiting.MPI_TAG != TAG_DISMISSAL) {
        if (waiting.MPI_TAG != TAG_ORDER) {
            take_part_of_scenario(&self, &waiting);
            continue;
        }
        order given = {0};
        receive_bytes(&given, sizeof given, &waiting);
        answer reply = {.index = given.index};
        reply.code = obey(&self, &given, &reply.outcome, &reply.why);
        send_bytes(&reply, sizeof reply, 0, TAG_ANSWER);
    }
    receive_bytes(NULL, 0, &waiting);
    scenario_release(&self.model);
    files_release(&self.files);
}
