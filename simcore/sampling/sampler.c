/* The life of a segment: on the fabric, where it may give a sample, or projected from earlier ones. */
#include "simcore/sampling/sampler.h"

#include "common/units.h"
#include "simcore/sampling/schedule.h"

#include <math.h>

sampler *sampler_open(postings *fabric, const sim_pass *pass)
{
    sim_transport *transport = fabric->transport;
    arena *memory = transport->traffic.memory;
    const int port_count = fabric->setup->network->port_count;
    sampler *self = ARENA_NEW(memory, sampler, 1);
    port_account *accounts = ARENA_NEW(memory, port_account, port_count);
    if (!self || !accounts)
        return NULL;
    *self =
        (sampler){transport, fabric, pass, .book = {accounts, transport->traffic.result->ports, port_count}};
    return LIST_PUSH(memory, &self->ended, (ended_segment){0}) ? self : NULL;
}

static double whole_bytes(const segment *own)
{
    return own->operation.bytes * own->step_count / own->operation.pattern->step_count;
}

/* ---- On and off the fabric ---- */

static void enter_fabric(sampler *self, segment *own, sim_operation operation, int step_count)
{
    sim_transport *transport = self->transport;
    communicator *links = population_of(self, own)->links;
    if (own->share_capacity < links->ports.count) {
        own->shares = ARENA_NEW(transport->traffic.memory, port_share, links->ports.count);
        own->share_capacity = links->ports.count;
    }
    if (transport->traffic.memory->exhausted)
        return;
    sender_history *senders = &population_of(self, own)->senders;
    if (senders->until_ps > senders->left_ps)
        balancer_hold_still(self->fabric->paths, operation.pattern, senders->until_ps - senders->left_ps);
    senders_cross_jump(senders, operation.pattern, &transport->traffic, transport->now_ps);
    own->entered_ps = transport->now_ps;
    shares_open(&self->book, links, own->shares);
    own->posting = postings_add(self->fabric, (posting){.operation = operation,
                                                        .step_count = step_count,
                                                        .is_samplers = true,
                                                        .cause = own->cause,
                                                        .is_continued = segment_is_continued(own),
                                                        .is_company = own->role != SEGMENT_SAMPLED,
                                                        .tag = own - self->segments.items});
}

static void leave_fabric(sampler *self, segment *own)
{
    population *group = population_of(self, own);
    shares_close(&self->book, group->links, own->shares);
    group->senders.left_ps = self->transport->now_ps;
    group->simulated_bytes += own->bytes;
    group->simulated_ps += (double)(self->transport->now_ps - own->entered_ps);
}

/* Counts so much of the segment, which has been off the fabric until now. */
static void count_projected(sampler *self, const segment *own, double share)
{
    sim_transport *transport = self->transport;
    population *group = population_of(self, own);
    const double bytes = share * own->bytes, steps = share * own->step_count;
    own->kind->unbooked_bytes += bytes;
    group->projected_bytes += bytes;
    transport->traffic.projected_bytes += steps * own->operation.bytes * group->links->share;
    group->projected_ps += (double)(transport->now_ps - own->from_ps);
    group->senders.until_ps = transport->now_ps;
    group->senders.bytes += steps * own->operation.bytes;
    own->kind->history.jumps.items[own->jump].measured_bytes += transport->is_measuring * bytes;
    for (int i = 0; self->timeline && i < group->links->ports.count; i++)
        recorder_note_projection(self->timeline,
                                 &(projected_load){group->links->ports.items[i], &own->operation, steps,
                                                   own->from_ps, bytes * own->kind->ports[i].queue_byte_ps,
                                                   bytes * own->kind->ports[i].paused_ps});
}

/* What is left of it goes on the fabric: whole steps, and a part of their bytes if that is all. */
static void rejoin(sampler *self, segment *own)
{
    const double left =
        (double)(own->until_ps - self->transport->now_ps) / (double)(own->until_ps - own->from_ps);
    const int step_count = (int)greater(round(left * own->step_count), 1);
    sim_operation remainder = own->operation;
    remainder.bytes *= left * own->step_count / step_count;
    count_projected(self, own, 1 - left);
    own->role = SEGMENT_REJOINED;
    own->bytes *= left;
    enter_fabric(self, own, remainder, step_count);
}

static void gather_company(sampler *self, const segment *sampled)
{
    for (segment *each = self->segments.items; each < LIST_END(&self->segments); each++)
        if (is_off_fabric(self, each) && are_neighbours(self, sampled, each))
            rejoin(self, each);
}

/* ---- Beginning a segment ---- */

static void begin_segment(sampler *self, segment *own)
{
    sim_transport *transport = self->transport;
    population *group = population_of(self, own);
    own->step_count = schedule_steps(self, own);
    group->is_segmented = own->step_count < sim_step_count(&own->operation);
    own->bytes = whole_bytes(own);
    own->from_ps = transport->now_ps;
    own->kind = schedule_stratum(self, own);
    if (!own->kind)
        return;
    series *history = &own->kind->history;
    series_arrive(history, own->bytes, transport->now_ps, transport->traffic.memory);
    own->role = schedule_role(self, own);
    own->jump = own->role == SEGMENT_SAMPLED ? -1 : series_project(history, transport->traffic.memory);
    self->has_left_out |= own->role != SEGMENT_SAMPLED || own->step_count < own->steps_left;
    group->idled_ps =
        group->running_count++ == 0 && group->lasted_ps > 0 ? transport->now_ps - group->ended_ps : 0;

    if (own->role == SEGMENT_SAMPLED) {
        group->sample_count++;
        own->kind->is_seen = true;
        gather_company(self, own);
    } else {
        own->until_ps = transport->now_ps + (sim_ps)(own->bytes * history->estimate.of[SERIES_TIME]);
        transport_plan(transport, own->until_ps, EVENT_PROJECTION_DUE, own - self->segments.items);
    }
    if (own->role != SEGMENT_PROJECTED)
        enter_fabric(self, own, own->operation, own->step_count);
}

void sampler_post(sampler *self, sim_operation operation, int64_t tag, int cause)
{
    sim_transport *transport = self->transport;
    arena *memory = transport->traffic.memory;
    const int group = communicator_find(&self->communicators, operation.pattern, &transport->traffic);
    if (group == self->populations.count &&
        LIST_PUSH(memory, &self->populations,
                  (population){.tenant = cause_tenant(cause),
                               .ended_ps = -SIM_NEVER / 2,
                               .links = self->communicators.all.items[group]}))
        schedule_rank(self, &self->populations.items[group]);
    int slot = 0;
    while (slot < self->segments.count && self->segments.items[slot].role != SEGMENT_FREE)
        slot++;
    if (memory->exhausted ||
        (slot == self->segments.count && !LIST_PUSH(memory, &self->segments, (segment){0})))
        return;
    segment *own = &self->segments.items[slot];
    *own = (segment){.operation = operation,
                     .tag = tag,
                     .earliest_end_ps = transport->now_ps + operation.least_ps,
                     .cause = cause,
                     .steps_left = sim_step_count(&operation),
                     .group = group,
                     .shares = own->shares,
                     .share_capacity = own->share_capacity};
    begin_segment(self, own);
}

/* ---- Ending one ---- */

static void end_segment(sampler *self, segment *own)
{
    sim_transport *transport = self->transport;
    const ended_segment ended = {own->kind,        cause_operation(own->cause),
                                 own->jump,        schedule_meets_restarts(self, own),
                                 own->bytes,       own->from_ps,
                                 transport->now_ps};
    if (!LIST_PUSH(transport->traffic.memory, &self->ended, ended))
        return;
    if (own->role != SEGMENT_SAMPLED)
        transport_count_transfers(transport, own->cause,
                                  own->step_count * own->operation.pattern->transfer_count,
                                  whole_bytes(own) * own->kind->transfer_ps_per_byte);
    own->cause = cause_of(self->ended.count - 1, cause_tenant(own->cause));
    own->role = SEGMENT_FREE;
    own->steps_left -= own->step_count;
    population *group = population_of(self, own);
    group->running_count--;
    group->ended_ps = transport->now_ps;
    group->lasted_ps = transport->now_ps - own->from_ps;
    if (own->steps_left > 0)
        begin_segment(self, own);
    else
        transport_tell_workload(transport,
                                sim_later(transport->now_ps, own->earliest_end_ps) + own->operation.tail_ps,
                                own->tag, own->cause);
}

static void take_sample(sampler *self, const segment *own, double transfer_ps)
{
    population *group = population_of(self, own);
    stratum *kind = own->kind;
    const double fabric_ps = (double)(self->transport->now_ps - own->from_ps);
    const double time_ps_per_byte =
        greater(fabric_ps / own->bytes,
                (double)own->operation.least_ps / own->operation.bytes / (1 + own->operation.extra_rounds));
    series_reading reading = {
        .of = {[SERIES_TIME] = time_ps_per_byte,
               [SERIES_LEVEL] = senders_level(own->operation.pattern, &self->transport->traffic)}};
    for (int i = 0; i < group->links->ports.count; i++)
        reading.of[SERIES_PAUSE] += own->shares[i].paused_ps / own->bytes;
    const double weight = series_add_sample(&kind->history, reading, self->transport->traffic.memory);
    stratum_book(kind, group, &self->book);
    shares_blend(kind->ports, own->shares, group->links->ports.count, own->bytes, weight);
    kind->transfer_ps_per_byte += weight * (transfer_ps / own->bytes - kind->transfer_ps_per_byte);
    group->senders.step_ps_per_byte = fabric_ps / own->step_count / own->operation.bytes;
    kind->last_sample_ps = kind->history.samples.count > 0 ? self->transport->now_ps : 0;
    group->level = reading.of[SERIES_LEVEL];
    group->borrowed_ps = 0;
    group->sample_count--;
}

void sampler_hear_posting(sampler *self, const posting *ended)
{
    segment *own = &self->segments.items[ended->tag];
    own->posting = -1;
    if (own->role == SEGMENT_STAND_IN)
        return;
    leave_fabric(self, own);
    if (own->role == SEGMENT_SAMPLED)
        take_sample(self, own, ended->transfer_ps);
    end_segment(self, own);
}

void sampler_hear_alarm(sampler *self, int64_t subject, sim_ps at_ps)
{
    segment *own = &self->segments.items[subject];
    if ((own->role != SEGMENT_PROJECTED && own->role != SEGMENT_STAND_IN) || own->until_ps != at_ps)
        return; /* it has rejoined the fabric since */
    if (own->role == SEGMENT_PROJECTED) {
        count_projected(self, own, 1);
    } else {
        if (own->posting >= 0)
            postings_drop(self->fabric, own->posting);
        leave_fabric(self, own);
        const communicator *links = population_of(self, own)->links;
        shares_project(&self->book, links, own->shares, -1); /* its company may have been incomplete */
        own->kind->unbooked_bytes += own->bytes;
    }
    end_segment(self, own);
}

/* ---- From outside ---- */

void sampler_suspend(sampler *self)
{
    for (segment *each = self->segments.items; each < LIST_END(&self->segments); each++)
        if (is_off_fabric(self, each) && !self->transport->traffic.memory->exhausted)
            rejoin(self, each);
    self->suspensions++;
}

void sampler_resume(sampler *self)
{
    self->suspensions--;
}

void sampler_begin_measuring(sampler *self)
{
    shares_restart(&self->book);
    self->first_measured = self->ended.count;
    for (population *group = self->populations.items; group < LIST_END(&self->populations); group++) {
        group->simulated_bytes = group->projected_bytes = group->simulated_ps = group->projected_ps = 0;
        group->borrowed_ps = 0;
        for (int i = 0; i < group->strata.count; i++) {
            series_begin_measuring(&group->strata.items[i]->history);
            group->strata.items[i]->is_seen = false;
            group->strata.items[i]->unbooked_bytes = 0;
        }
    }
}

void sampler_record(sampler *self, recorder *timeline)
{
    self->timeline = timeline;
}
