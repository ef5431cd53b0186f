/* The sampler's private state, which it fills during a pass and review.c reads afterwards. */
#pragma once

#include "simcore/operations/postings.h"
#include "simcore/operations/recorder.h"
#include "simcore/sampling/pass.h"
#include "simcore/sampling/senders.h"
#include "simcore/sampling/series.h"
#include "simcore/sampling/shares.h"

/* Operations of one pattern and about one size, that began while the same kinds of neighbour ran. */
typedef struct stratum {
    const sim_pattern *pattern;
    uint64_t company;
    bool is_rested;
    double round_bytes;    /* of its first operation */
    sim_ps last_sample_ps; /* when its latest sample ended, or 0 */
    bool is_seen;          /* a sample has begun since the warm-up did, or the measured span */
    series history;
    port_share *ports;            /* per byte, in the latest window; one for each port of the communicator */
    double transfer_ps_per_byte;  /* likewise */
    double unbooked_bytes;        /* projected with these shares, and not yet added to the ports */
    const struct stratum *lender; /* whose shares it has for want of its own, or NULL */
    double sampled_ps, critical_ps; /* in the measured span */
    double restarted_ps;            /* the part of critical_ps that met restarts */
} stratum;

/* The sampler's side of a communicator. */
typedef struct {
    communicator *links;
    int tenant;
    bool is_critical;   /* it may decide the time */
    bool is_minor;      /* neither it nor any neighbour is */
    double borrowed_ps; /* projected from other strata, or beyond a jump, since its latest sample */
    bool is_segmented;  /* its latest operation is */
    double level;       /* of its senders, after its latest sample */
    sender_history senders;
    LIST_OF(stratum *) strata;
    int running_count, sample_count;         /* of its segments under way */
    double running_effort;                   /* of the latest */
    sim_ps ended_ps, lasted_ps;              /* of the latest that has */
    sim_ps idled_ps;                         /* before the latest that began */
    double window_effort;                    /* still to be sampled here or at its neighbours */
    double simulated_bytes, projected_bytes; /* in the measured span */
    double simulated_ps, projected_ps;       /* likewise */
} population;

typedef enum {
    SEGMENT_FREE,
    SEGMENT_SAMPLED,   /* on the fabric, which times it */
    SEGMENT_PROJECTED, /* off the fabric */
    SEGMENT_STAND_IN,  /* projected, but on the fabric as company for a sample */
    SEGMENT_REJOINED,  /* projected until a sample began, and on the fabric from then on */
} segment_role;

/* An operation under way. A large ring is cut into segments of several steps, and any other is one. */
typedef struct {
    segment_role role;
    sim_operation operation;
    int64_t tag;
    sim_ps earliest_end_ps;
    int cause, steps_left;
    int group; /* its communicator */

    stratum *kind;
    int step_count, jump, posting;
    double bytes; /* the operation's, in proportion to the steps; once it has rejoined, to what was left */
    sim_ps from_ps, until_ps, entered_ps; /* the last two: as projected, and onto the fabric */
    port_share *shares;
    int share_capacity;
} segment;

/* A segment that has ended, and the one that it waited for. Followed back from the run's end, these are the
 * critical path. Cause 0 is none. */
typedef struct {
    stratum *kind;
    int cause;
    int jump; /* -1 for a sample */
    bool has_met_restarts;
    double bytes;
    sim_ps from_ps, until_ps;
} ended_segment;

typedef struct sampler {
    sim_transport *transport;
    postings *fabric;
    const sim_pass *pass;
    recorder *timeline; /* or NULL */
    communicator_set communicators;
    LIST_OF(population) populations; /* one for each communicator */
    LIST_OF(segment) segments;
    LIST_OF(ended_segment) ended;
    int first_measured; /* of the ended */
    share_book book;
    int suspensions;
    bool has_borrowed;
    bool has_left_out; /* so the run is no longer the whole one */
} sampler;

/* Before its shares change. A large communicator has too many ports to visit for each operation. */
static inline void stratum_book(stratum *kind, const population *group, share_book *book)
{
    if (kind->unbooked_bytes > 0)
        shares_project(book, group->links, kind->ports, kind->unbooked_bytes);
    kind->unbooked_bytes = 0;
}

static inline population *population_of(const sampler *self, const segment *own)
{
    return &self->populations.items[own->group];
}

/* Only a tree's first segment has to fill it. */
static inline bool segment_is_continued(const segment *own)
{
    return own->operation.pattern->is_tree && own->steps_left < sim_step_count(&own->operation);
}

static inline bool is_off_fabric(const sampler *self, const segment *own)
{
    return own->role == SEGMENT_PROJECTED && own->until_ps > self->transport->now_ps;
}

static inline bool are_neighbours(const sampler *self, const segment *one, const segment *other)
{
    return communicator_meets(population_of(self, one)->links, other->group);
}

/* Whether a rough time will do. */
static inline bool is_rough(const sampler *self, const population *group)
{
    return group->is_minor || self->pass->is_rough;
}
