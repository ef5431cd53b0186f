/* A job's iteration can hold millions of these flows. So beside a job they are measured in a few short looks,
 * evenly spaced, and between looks they run only while some job's traffic is on the fabric. When they start
 * again, the flows that would have begun meanwhile and not yet ended come with what is left of them. */
#include "models/workloads/together/background.h"

#include "common/random.h"

#include <math.h>
#include <string.h>

enum { LOOKS = 16, LEAST_CONNECTIONS = 4096, LEAST_PEERS = 16, RANDOM_PURPOSE = 0xBAC6, UNMEASURED = -1 };

_Static_assert((int)FIGURE_END <= (int)SIM_FIGURES, "a tenant has room for the figures");

/* Of the flows that began earlier than this, so few are left that they are not brought back. */
static const double LONGEST_MEMORY_S = 2e-3;

/* Between looks, flows that a host sends in less than this come in lumps of that size, at the same load. */
static const double LUMP_S = 20e-6;

typedef struct {
    size_distribution sizes;
    double flows_per_s; /* of all hosts */
} arrivals;

typedef struct {
    arrivals exact, lumped;
    int flow_count;
    sim_pattern *patterns; /* [connection_count] */
    int connection_count;
    double bytes_per_s; /* of one host's link */
} background;

typedef struct {
    int look; /* or UNMEASURED */
    int connection;
    sim_ps from_ps;
    double bytes, unloaded_ps;
    int next_free; /* 1 + a slot */
} open_flow;

typedef struct {
    int look, size_class;
    double bytes, time_ps, slowdown;
} measured_flow;

typedef struct {
    const background *model;
    const job_run *told;
    sim_runtime *runtime;
    arena *memory;
    random_stream random,
        chance; /* of the flows of looks, which are the same in every run of a seed; of others */
    sim_ps look_ps, period_ps;
    sim_ps look_from_ps; /* of the latest, whose lead comes before that */
    sim_ps stopped_ps;   /* when flows last stopped arriving; SIM_NEVER while they do */
    LIST_OF(int) waits;  /* of each look: its open flows, and one more until its end */
    int ended_looks;
    bool *is_busy; /* [connection_count] */
    LIST_OF(open_flow) flows;
    int first_free;
    LIST_OF(measured_flow) measured;
} background_run;

/* A tag is one of these, or FLOW_HAS_ENDED plus the flow's slot. */
enum { FLOW_ARRIVES, FOREGROUND_BEGINS, LOOK_IS_DUE, LOOK_ENDS, FLOW_HAS_ENDED };

/* ---- Sizes ---- */

double size_distribution_mean_bytes(const size_distribution *sizes)
{
    double bytes = sizes->items->bytes * sizes->items->share;
    for (const size_point *each = sizes->items + 1; each < LIST_END(sizes); each++)
        bytes += (each->share - each[-1].share) * (each->bytes + each[-1].bytes) / 2;
    return bytes;
}

static double draw_bytes(const size_distribution *sizes, random_stream *random)
{
    const double share = random_unit(random);
    int low = -1, high = sizes->count - 1;
    while (high - low > 1)
        *(sizes->items[(low + high) / 2].share > share ? &high : &low) = (low + high) / 2;
    const size_point above = sizes->items[high],
                     below = low < 0 ? (size_point){above.bytes, 0} : sizes->items[low];
    return greater(round(below.bytes +
                         (above.bytes - below.bytes) * (share - below.share) / (above.share - below.share)),
                   1);
}

double size_class_end_bytes(int size_class)
{
    return size_class + 1 < SIZE_CLASSES ? 1e4 * pow(10, size_class) : INFINITY;
}

/* ---- Flows ---- */

static bool is_looking(const background_run *run)
{
    return run->waits.count > 0 && sim_now_ps(run->runtime) >= run->look_from_ps &&
           sim_now_ps(run->runtime) < run->look_from_ps + run->look_ps;
}

/* A flow is a new queue pair, so it takes a connection that is idle unless nearly all are busy. */
static void start_flow(background_run *run, double bytes, int look, random_stream *random)
{
    enum { TRIES = 8 };
    const background *model = run->model;
    int connection = random_below(random, model->connection_count);
    for (int tries = 0; run->is_busy[connection] && tries < TRIES; tries++)
        connection = random_below(&run->chance, model->connection_count);
    if (!run->first_free && LIST_PUSH(run->memory, &run->flows, (open_flow){0}))
        run->first_free = run->flows.count;
    if (!run->first_free)
        return;
    const int slot = run->first_free - 1;
    const sim_operation transfer = {.pattern = &model->patterns[connection],
                                    .bytes = bytes,
                                    .window_bytes = run->told->work->window_bytes,
                                    .is_ambient = true};
    run->first_free = run->flows.items[slot].next_free;
    run->flows.items[slot] =
        (open_flow){look, connection, sim_now_ps(run->runtime), bytes,
                    .unloaded_ps = look == UNMEASURED ? 0 : sim_unloaded_ps(run->runtime, &transfer)};
    run->is_busy[connection] = true;
    if (look != UNMEASURED)
        run->waits.items[look]++;
    sim_post(run->runtime, transfer, FLOW_HAS_ENDED + slot);
}

static bool has_open_look(const background_run *run)
{
    return run->period_ps == run->look_ps || run->ended_looks < run->waits.count;
}

static const arrivals *arrivals_now(const background_run *run)
{
    return has_open_look(run) ? &run->model->exact : &run->model->lumped;
}

static double next_gap_s(const background_run *run, random_stream *random)
{
    return random_exponential(random) / arrivals_now(run)->flows_per_s;
}

static void resume_arrivals(background_run *run)
{
    if (run->stopped_ps == SIM_NEVER)
        return;
    const background *model = run->model;
    const double memory_s =
        lesser(LIST_END(&model->lumped.sizes)[-1].bytes / model->bytes_per_s, LONGEST_MEMORY_S);
    const double gap_s = lesser((double)(sim_now_ps(run->runtime) - run->stopped_ps) / PS_PER_S, memory_s);
    double age_s = 0;
    while ((age_s += next_gap_s(run, &run->chance)) < gap_s) {
        const double left_bytes =
            round(draw_bytes(&arrivals_now(run)->sizes, &run->chance) - age_s * model->bytes_per_s);
        if (left_bytes > 0)
            start_flow(run, left_bytes, UNMEASURED, &run->chance);
    }
    run->stopped_ps = SIM_NEVER;
    sim_set_alarm(run->runtime, sim_now_ps(run->runtime) + sim_from_seconds(next_gap_s(run, &run->chance)),
                  FLOW_ARRIVES);
}

static void take_arrival(background_run *run)
{
    if (!has_open_look(run) && !sim_has_foreground(run->runtime)) {
        run->stopped_ps = sim_now_ps(run->runtime);
        sim_await_foreground(run->runtime, FOREGROUND_BEGINS);
        return;
    }
    random_stream *random = is_looking(run) ? &run->random : &run->chance;
    start_flow(run, draw_bytes(&arrivals_now(run)->sizes, random),
               is_looking(run) ? run->waits.count - 1 : UNMEASURED, random);
    sim_set_alarm(run->runtime, sim_now_ps(run->runtime) + sim_from_seconds(next_gap_s(run, random)),
                  FLOW_ARRIVES);
}

/* ---- Figures ---- */

/* Of the ended looks' flows in these classes. `scratch` has room for all flows. */
static int sorted_slowdowns(const background_run *run, int first_class, int end_class, double *scratch)
{
    int count = 0;
    for (const measured_flow *each = run->measured.items; each < LIST_END(&run->measured); each++)
        if (each->look < run->ended_looks && each->size_class >= first_class && each->size_class < end_class)
            scratch[count++] = each->slowdown;
    sort_numbers(scratch, count);
    return count;
}

static double percentile(const double *sorted, int count, double share)
{
    return count > 0 ? sorted[(int)ceil(share * count) - 1] : NAN;
}

/* The mean time is corrected, by regression, for the luck of the sizes that were drawn. The looks are its
 * samples. `excess_ps` is zeroed, and has room for each. */
static void sum_up_times(const background_run *run, double *excess_ps, double *figures)
{
    const double mean_bytes = size_distribution_mean_bytes(&run->model->exact.sizes);
    double count = 0, time_ps = 0, surplus_bytes = 0, products = 0, squares = 0, variance = 0;
    for (const measured_flow *each = run->measured.items; each < LIST_END(&run->measured); each++) {
        const double weight = each->look < run->ended_looks, surplus = each->bytes - mean_bytes;
        count += weight;
        time_ps += weight * each->time_ps;
        surplus_bytes += weight * surplus;
        products += weight * surplus * each->time_ps;
        squares += weight * surplus * surplus;
    }
    const double spread = squares - surplus_bytes * surplus_bytes / count;
    const double ps_per_byte = spread > count ? clamped((products - surplus_bytes * time_ps / count) / spread,
                                                        0, time_ps / (surplus_bytes + count * mean_bytes))
                                              : 0;
    figures[FIGURE_MEAN_PS] = count > 0 ? (time_ps - ps_per_byte * surplus_bytes) / count : 1;
    figures[FIGURE_MEAN_BYTES] = mean_bytes;
    for (const measured_flow *each = run->measured.items; each < LIST_END(&run->measured); each++)
        excess_ps[each->look] +=
            (each->time_ps - ps_per_byte * (each->bytes - mean_bytes) - figures[FIGURE_MEAN_PS]) / count;
    for (int look = 0; look < run->ended_looks; look++)
        variance += excess_ps[look] * excess_ps[look] * run->ended_looks / (run->ended_looks - 1);
    figures[FIGURE_MEAN_ERROR_PS] =
        run->period_ps == run->look_ps ? 0 : SIM_INTERVAL_ERRORS * sqrt(2 * variance);
}

static void report(void *state, double *figures)
{
    const background_run *run = state;
    double *scratch = ARENA_NEW(run->memory, double, run->measured.count + run->waits.count);
    if (!scratch)
        return;
    sum_up_times(run, scratch, figures);
    for (int k = 0; k < SIZE_CLASSES; k++) {
        const int count = sorted_slowdowns(run, k, k + 1, scratch);
        figures[FIGURE_COUNTS + k] = count;
        figures[FIGURE_MEDIANS + k] = percentile(scratch, count, 0.5);
        figures[FIGURE_TAILS + k] = percentile(scratch, count, 0.99);
    }
    const int short_count = sorted_slowdowns(run, 0, SHORT_CLASSES, scratch);
    figures[FIGURE_SHORT_TAIL] = percentile(scratch, short_count, 0.99);
}

/* ---- Looks ---- */

/* While one is open, no job is projected. Each that ends is a lap. */
static void count_down(background_run *run, int look)
{
    run->waits.items[look]--;
    while (run->ended_looks < run->waits.count && run->waits.items[run->ended_looks] == 0) {
        sim_hold_on_fabric(run->runtime, false);
        (void)job_end_iteration(run->told, run->runtime, ++run->ended_looks);
    }
}

/* Looks that follow each other without a gap need no lead. */
static void open_look(background_run *run)
{
    const sim_ps now_ps = sim_now_ps(run->runtime),
                 lead_ps = run->period_ps > run->look_ps ? sim_from_seconds(BACKGROUND_LEAD_S) : 0;
    sim_set_alarm(run->runtime, now_ps + run->period_ps, LOOK_IS_DUE);
    if (!sim_is_measuring(run->runtime))
        return;
    if (run->waits.count == 0)
        (void)job_end_iteration(run->told, run->runtime, 0);
    if (!LIST_PUSH(run->memory, &run->waits, 1))
        return;
    run->look_from_ps = now_ps + lead_ps;
    run->random =
        random_open(run->told->seed, hash_pair(job_name_hash(run->told->work), (uint64_t)run->waits.count));
    sim_hold_on_fabric(run->runtime, true);
    resume_arrivals(run);
    sim_set_alarm(run->runtime, run->look_from_ps + run->look_ps - 1, LOOK_ENDS);
}

static void end_flow(background_run *run, int slot)
{
    const open_flow ended = run->flows.items[slot];
    const double time_ps = (double)(sim_now_ps(run->runtime) - ended.from_ps);
    int size_class = 0;
    run->is_busy[ended.connection] = false;
    run->flows.items[slot].next_free = run->first_free;
    run->first_free = slot + 1;
    if (ended.look == UNMEASURED)
        return;
    while (ended.bytes > size_class_end_bytes(size_class))
        size_class++;
    (void)LIST_PUSH(run->memory, &run->measured,
                    (measured_flow){ended.look, size_class, ended.bytes, time_ps,
                                    greater(time_ps / ended.unloaded_ps, 1)});
    count_down(run, ended.look);
}

static void hear(void *state, int64_t tag)
{
    background_run *run = state;
    if (tag == FLOW_ARRIVES)
        take_arrival(run);
    else if (tag == FOREGROUND_BEGINS)
        resume_arrivals(run);
    else if (tag == LOOK_IS_DUE)
        open_look(run);
    else if (tag == LOOK_ENDS)
        count_down(run, run->waits.count - 1);
    else
        end_flow(run, (int)(tag - FLOW_HAS_ENDED));
}

static void *begin(const void *plan, sim_runtime *runtime, arena *memory)
{
    const job_run *told = plan;
    const background *model = told->work->description;
    background_run *run = ARENA_NEW(memory, background_run, 1);
    bool *is_busy = ARENA_NEW(memory, bool, model->connection_count);
    if (!run || !is_busy)
        return NULL;
    const double look_s = told->packet_share * model->flow_count / LOOKS / model->exact.flows_per_s,
                 period_s = told->expected_span_s / LOOKS;
    const bool has_gaps = told->tolerance > 0 && period_s > look_s + BACKGROUND_LEAD_S;
    *run = (background_run){model,
                            told,
                            runtime,
                            memory,
                            .chance =
                                random_open(told->seed, hash_pair(job_name_hash(told->work), RANDOM_PURPOSE)),
                            .look_ps = 1 + sim_from_seconds(look_s),
                            .period_ps = 1 + sim_from_seconds(has_gaps ? period_s : look_s),
                            .stopped_ps = -sim_from_seconds(LONGEST_MEMORY_S),
                            .is_busy = is_busy};
    sim_set_alarm(runtime, sim_now_ps(runtime) + (sim_ps)(random_unit(&run->chance) * (double)run->period_ps),
                  LOOK_IS_DUE);
    resume_arrivals(run);
    return run;
}

/* ---- Compiling ---- */

/* In each round every host sends to one and hears from one, so that none has more than its share. */
static status connect_hosts(fabric *net, arena *memory, job *work, transfer_list *transfers, message *why)
{
    const fabric *servers = work->servers;
    const int count = servers->host_count,
              rounds = (int)greater(LEAST_PEERS, ceil((double)LEAST_CONNECTIONS / count));
    const job_site site = {.net = servers, .memory = memory, .work = work};
    int *order = ARENA_NEW(memory, int, count);
    if (!order)
        return OUT_OF_MEMORY(why);
    for (int h = 0; h < count; h++)
        order[h] = h;
    for (int round = 0; round < rounds; round++) {
        placement_shuffle((placement){true, (uint64_t)round}, order, count);
        for (int h = 0; h < count; h++) {
            const int from = order[h], to = order[(h + 1) % count];
            const demand wanted = {.source = servers->hosts[from], .target = servers->hosts[to]};
            const status code = from / servers->nics_per_server == to / servers->nics_per_server
                                    ? STATUS_BAD_INPUT
                                    : routing_prepare(net, memory, &wanted, why);
            if (code != STATUS_BAD_INPUT)
                TRY(code == STATUS_OK ? job_site_connect(&site, wanted.source, wanted.target,
                                                         (sim_transfer){.feeds = SIM_NO_TRANSFER, .share = 1},
                                                         transfers, why)
                                      : code);
        }
    }
    return transfers->count > 0 ? STATUS_OK
                                : BAD_INPUT(why, "background traffic needs two servers that a path joins");
}

/* The lumps are one step of the distribution, in the place of all under their size. */
static bool lump(const arrivals *exact, double lump_bytes, arena *memory, arrivals *lumped)
{
    size_distribution small = {0};
    const size_point *above = exact->sizes.items;
    for (; above < LIST_END(&exact->sizes) && above->bytes <= lump_bytes; above++)
        (void)LIST_PUSH(memory, &small, *above);
    if (small.count == 0) {
        *lumped = *exact;
        return true;
    }
    size_point edge = above[-1];
    if (above < LIST_END(&exact->sizes))
        edge = (size_point){lump_bytes, edge.share + (above->share - edge.share) * (lump_bytes - edge.bytes) /
                                                         (above->bytes - edge.bytes)};
    if (!LIST_PUSH(memory, &small, edge))
        return false;
    const double lump_share = size_distribution_mean_bytes(&small) / lump_bytes,
                 kept_share = lump_share + 1 - edge.share;
    *lumped = (arrivals){.flows_per_s = exact->flows_per_s * kept_share};
    (void)LIST_PUSH(memory, &lumped->sizes, (size_point){lump_bytes, lump_share / kept_share});
    for (; above < LIST_END(&exact->sizes); above++)
        (void)LIST_PUSH(memory, &lumped->sizes,
                        (size_point){above->bytes, 1 - (1 - above->share) / kept_share});
    return !memory->exhausted;
}

status background_compile(const background_plan *plan, fabric *net, arena *memory, job *work, message *why)
{
    static const sim_workload workload = {begin, hear, report};
    const double mean_bytes = greater(size_distribution_mean_bytes(&plan->sizes), 1),
                 bytes_per_s = net->network.host_speed_bps / 8;
    transfer_list transfers = {0};
    TRY(connect_hosts(net, memory, work, &transfers, why));
    background *model = ARENA_NEW(memory, background, 1);
    sim_pattern *patterns = ARENA_NEW(memory, sim_pattern, transfers.count);
    if (!model || !patterns)
        return OUT_OF_MEMORY(why);
    for (int c = 0; c < transfers.count; c++)
        patterns[c] = (sim_pattern){.transfers = &transfers.items[c],
                                    .transfer_count = 1,
                                    .step_count = 1,
                                    .name = "background flow"};
    *model = (background){
        .exact = {plan->sizes, plan->load * work->servers->host_count * bytes_per_s / mean_bytes},
        .flow_count = plan->flow_count,
        .patterns = patterns,
        .connection_count = transfers.count,
        .bytes_per_s = bytes_per_s};
    if (!lump(&model->exact, LUMP_S * bytes_per_s, memory, &model->lumped))
        return OUT_OF_MEMORY(why);
    work->uses = FRAMEWORK_BACKGROUND;
    work->workload = &workload;
    work->description = model;
    work->iterations = LOOKS;
    work->run_bytes = plan->flow_count * mean_bytes;
    return STATUS_OK;
}
