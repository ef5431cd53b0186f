/* Each member is a tenant of the runtime, and this workload is the last. The measured span opens once every
 * job that repeats has warmed up, and a job's laps start with the one that is then under way. It closes once
 * each has had its laps, and has ended one since the last flow list did. */
#include "models/workloads/together/together.h"

#include "common/random.h"
#include "models/workloads/together/background.h"

#include <math.h>

enum { OWN_TENANT = MAX_MEMBERS, OFFSET_PURPOSE = 0x0FF5E7 };

static const double MOST_LAPS = 1e6;

typedef struct {
    job_run told;
    void *state; /* NULL until it is launched */
    bool is_measured;
    int laps;
    sim_ps lap_ended_ps;
} member_run;

typedef struct company {
    const together *jobs;
    const job_run *told;
    sim_runtime *runtime;
    arena *memory;
    member_run members[MAX_MEMBERS];
    bool is_open;
    int lists_left;
    sim_ps lists_ended_ps;
} company;

/* Its own tags are the numbers of members to launch, and this. */
enum { OPENING = MAX_MEMBERS };

job_run together_tell(const job_run *told, int member)
{
    job_run own =
        job_run_of(told->library.net, &together_of(told->work)->members[member], told->values, told->seed);
    own.tolerance = told->tolerance;
    own.packet_share = told->packet_share;
    own.instant_fabric = told->instant_fabric;
    return own;
}

/* Of those that repeat and are there; NULL if there is none. */
static const job *longest_of(const together *jobs, unsigned absent)
{
    const job *longest = NULL;
    for (int m = 0; m < jobs->count; m++)
        if (!(absent >> (unsigned)m & 1) && job_repeats(&jobs->members[m]) &&
            (!longest || jobs->members[m].period_s > longest->period_s))
            longest = &jobs->members[m];
    return longest;
}

/* A share of the period, drawn by the member's name so that it stays when others are left out. */
static double offset_s(const company *self, const job *member, double period_s)
{
    random_stream random = random_open(self->told->seed, hash_pair(OFFSET_PURPOSE, job_name_hash(member)));
    return random_unit(&random) * period_s;
}

static void set_own_alarm(const company *self, double delay_s, int64_t tag)
{
    const int cause = sim_act_for(self->runtime, OWN_TENANT);
    sim_set_alarm(self->runtime, sim_now_ps(self->runtime) + sim_from_seconds(delay_s), tag);
    sim_resume_tenant(self->runtime, cause);
}

/* Flow lists keep their times against each other, and land anywhere in the longest job's iteration. */
static void open_span(company *self)
{
    const job *longest = longest_of(self->jobs, self->told->absent);
    const double delay_s = longest ? offset_s(self, self->told->work, longest->period_s) : 0;
    self->is_open = true;
    sim_begin_measuring(self->runtime);
    for (int m = 0; m < self->jobs->count; m++)
        if (together_has(self->told, m) && self->jobs->members[m].uses == FRAMEWORK_NONE)
            set_own_alarm(self, delay_s + self->jobs->members[m].start_s, m);
}

static bool all_that_repeat(const company *self, bool must_be_measured)
{
    for (const member_run *each = self->members; each < self->members + self->jobs->count; each++)
        if (each->told.work && job_repeats(each->told.work) &&
            !(must_be_measured ? each->is_measured : each->state != NULL))
            return false;
    return true;
}

static bool is_over(const company *self)
{
    for (const member_run *each = self->members; each < self->members + self->jobs->count; each++)
        if (each->told.work && (each->laps < each->told.work->iterations ||
                                (job_repeats(each->told.work) && each->lap_ended_ps < self->lists_ended_ps)))
            return false;
    return self->lists_left == 0;
}

static bool end_iteration(const job_run *told, sim_runtime *runtime, int ended)
{
    company *self = told->company;
    member_run *own = &self->members[sim_tenant(runtime)];
    const bool took_time = !job_repeats(told->work) || sim_now_ps(runtime) > own->lap_ended_ps ||
                           ended <= told->work->warm_up + told->work->iterations;
    own->lap_ended_ps = sim_now_ps(runtime);
    if (self->is_open && own->is_measured) {
        sim_end_lap(runtime);
        own->laps++;
        if (told->work->uses == FRAMEWORK_NONE && --self->lists_left == 0)
            self->lists_ended_ps = sim_now_ps(runtime);
        if (is_over(self))
            sim_finish(runtime);
    } else {
        sim_begin_laps(runtime);
        own->is_measured = ended >= told->work->warm_up && all_that_repeat(self, false);
        if (!self->is_open && job_repeats(told->work) && all_that_repeat(self, true))
            open_span(self);
    }
    if (!took_time) /* as on an infinitely fast fabric, where it would repeat for ever */
        *own = (member_run){.state = own->state};
    return took_time && told->work->uses != FRAMEWORK_NONE;
}

static void launch(company *self, int number)
{
    member_run *own = &self->members[number];
    (void)sim_act_for(self->runtime, number);
    own->state = self; /* it counts as launched while it begins */
    own->state = own->told.work->workload->begin(&own->told, self->runtime, self->memory);
}

static void hear(void *state, int64_t tag)
{
    company *self = state;
    const int tenant = sim_tenant(self->runtime);
    if (tenant != OWN_TENANT)
        self->jobs->members[tenant].workload->hear(self->members[tenant].state, tag);
    else if (tag == OPENING)
        open_span(self);
    else
        launch(self, (int)tag);
}

static void report(void *state, double *figures)
{
    const company *self = state;
    (void)figures;
    for (int m = 0; m < self->jobs->count; m++)
        if (self->members[m].state && self->jobs->members[m].workload->report)
            self->jobs->members[m].workload->report(self->members[m].state,
                                                    sim_tenant_figures(self->runtime, m));
}

/* When a job that repeats is launched, from the end of the longest's warm-up. Jobs drift against each other,
 * so each of the others is then anywhere in its first measured iteration. */
static double launch_s(const company *self, const job *member, const job *longest)
{
    return -member->warm_up * member->period_s -
           (member != longest ? offset_s(self, member, member->period_s) : 0);
}

static void *begin(const void *plan, sim_runtime *runtime, arena *memory)
{
    const job_run *told = plan;
    company *self = ARENA_NEW(memory, company, 1);
    if (!self)
        return NULL;
    *self = (company){told->work->description, told, runtime, .memory = memory};
    const job *longest = longest_of(self->jobs, told->absent);
    double first_s = 0;
    for (int m = 0; m < self->jobs->count; m++)
        if (together_has(told, m) && job_repeats(&self->jobs->members[m]))
            first_s = lesser(first_s, launch_s(self, &self->jobs->members[m], longest));
    double lead_s = 0;
    for (int m = 0; m < self->jobs->count; m++) {
        const job *member = &self->jobs->members[m];
        job_run *own = &self->members[m].told;
        if (!together_has(told, m) || (member->uses == FRAMEWORK_BACKGROUND && !sim_has_fabric(runtime)))
            continue;
        *own = together_tell(told, m);
        own->company = self;
        own->end_iteration = end_iteration;
        own->expected_span_s = longest ? longest->iterations * longest->period_s : 0;
        self->lists_left += member->uses == FRAMEWORK_NONE;
        if (member->uses == FRAMEWORK_BACKGROUND)
            lead_s = greater(lead_s, member->start_s + BACKGROUND_LEAD_S);
        if (member->uses != FRAMEWORK_NONE)
            set_own_alarm(
                self, member->start_s + (job_repeats(member) ? launch_s(self, member, longest) - first_s : 0),
                m);
    }
    if (!longest && (self->lists_left > 0 || sim_has_fabric(runtime)))
        set_own_alarm(self, lead_s, OPENING);
    else if (!longest)
        sim_finish(runtime);
    return self;
}

void together_compile(const together *jobs, job *work)
{
    static const sim_workload workload = {begin, hear, report};
    work->uses = FRAMEWORK_TOGETHER;
    work->workload = &workload;
    work->description = jobs;
    work->iterations = 1;
}

/* Without a fabric, plus what its NICs need for its bytes. */
static status time_member(job *member, const fabric *net, const settings *values, message *why)
{
    const job_run told = job_run_of(net, member, values, 1);
    const sim_setup setup = {.network = &net->network, .workload = member->workload, .workload_plan = &told};
    const double iteration_bytes = member->run_bytes / (member->warm_up + member->iterations);
    sim_result result = {0};
    arena memory = {0};
    const status code = sim_run(&setup, &memory, &result, why);
    arena_release(&memory);
    member->period_s =
        greater((double)result.span_ps / PS_PER_S / member->iterations,
                8 * iteration_bytes / member->servers->host_count / net->network.host_speed_bps);
    return code;
}

status together_time(together *jobs, const fabric *net, const settings *values, job *work, message *why)
{
    job *const end = jobs->members + jobs->count;
    for (job *member = jobs->members; member < end; member++)
        if (job_repeats(member))
            TRY(time_member(member, net, values, why));
    const job *longest = longest_of(jobs, 0);
    double run_s = longest ? longest->iterations * longest->period_s : 0;
    work->run_bytes = 0;
    for (const job *member = jobs->members; member < end; member++)
        run_s = greater(run_s, member->start_s);
    for (const job *member = jobs->members; member < end; member++) {
        const double laps = job_repeats(member) ? run_s / member->period_s : 0;
        if (laps > MOST_LAPS)
            return BAD_INPUT(why,
                             "%s would repeat %.3g times in the %s that the others take; the limit is %.0f",
                             member->name, laps, units_rounded(run_s, UNIT_TIME).text, MOST_LAPS);
        work->run_bytes +=
            member->run_bytes * greater((member->warm_up + laps) / (member->warm_up + member->iterations), 1);
    }
    return STATUS_OK;
}
