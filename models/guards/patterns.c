#include "models/guards/patterns.h"

#include "common/random.h"
#include "models/workloads/flow_list/flow_list.h"

#include <math.h>

/* Pause sets in abruptly as an incast grows, and new settings must not bring that point forward. */
static const int INCAST_SENDERS[MAX_PATTERN_JOBS] = {4, 7, 11, 16};

enum { PATTERN_HOSTS = 20, BULK_SENDERS = 4, MOST_MESSAGES = 200 };

/* On an empty fabric the short messages take this share of the time that the bulk needs. */
static const double MESSAGE_BYTES = 64e3, MESSAGES_TIME_SHARE = 0.25;

typedef struct {
    fabric *net;
    arena *memory;
    int host_count, hosts[PATTERN_HOSTS];
    double bulk_bytes; /* of each sender */

    job *work; /* that is being written */
    LIST_OF(listed_flow) flows;
    int dependency_count;
    dependency dependencies[MOST_MESSAGES];
} pattern_writer;

/* The same hosts in every study, from all over the fabric. A rail without spines has only its own. */
static status choose_hosts(pattern_writer *writer, message *why)
{
    fabric *net = writer->net;
    random_stream draw = random_open(1, 0);
    for (int tries = 0; tries < 100 * PATTERN_HOSTS && writer->host_count < PATTERN_HOSTS; tries++) {
        const int host = net->hosts[random_below(&draw, net->host_count)];
        bool is_new = true;
        for (int i = 0; i < writer->host_count; i++)
            is_new &= writer->hosts[i] != host;
        const status code = is_new && writer->host_count > 0
                                ? routing_prepare(net, writer->memory,
                                                  &(demand){.source = host, .target = writer->hosts[0]}, why)
                                : STATUS_OK;
        if (code == STATUS_FAILED)
            return code;
        if (is_new && code == STATUS_OK)
            writer->hosts[writer->host_count++] = host;
    }
    return STATUS_OK;
}

static void begin_job(pattern_writer *writer, job *work, const char *name)
{
    *work = (job){.name = name, .is_other_tenant = true};
    writer->work = work;
    writer->flows.items = NULL;
    writer->flows.count = writer->flows.capacity = writer->dependency_count = 0;
}

/* Between the hosts of these numbers among the chosen, if a path joins them. */
static void add_flow(pattern_writer *writer, int source, int target, double bytes)
{
    const demand wanted = {.source = writer->hosts[source], .target = writer->hosts[target]};
    message ignored;
    if (routing_prepare(writer->net, writer->memory, &wanted, &ignored) == STATUS_OK)
        (void)(LIST_PUSH(writer->memory, &writer->work->demands, wanted) &&
               LIST_PUSH(writer->memory, &writer->flows, (listed_flow){.bytes = bytes}));
}

static status end_job(pattern_writer *writer, int *count, message *why)
{
    ordering order;
    if (writer->memory->exhausted)
        return OUT_OF_MEMORY(why);
    ++*count;
    TRY(ordering_build(writer->flows.count, writer->dependencies, writer->dependency_count, writer->memory,
                       &order, why));
    return flow_list_compile(writer->flows.items, writer->flows.count, &order, writer->memory, writer->work,
                             why);
}

static status write_incasts(pattern_writer *writer, job *jobs, int *count, message *why)
{
    for (int senders = 0; senders < writer->host_count - 1 && *count < MAX_PATTERN_JOBS;) {
        senders = (int)lesser(INCAST_SENDERS[*count], writer->host_count - 1);
        begin_job(writer, &jobs[*count], arena_format(writer->memory, "incast of %d", senders));
        for (int sender = 1; sender <= senders; sender++)
            add_flow(writer, sender, 0, writer->bulk_bytes);
        TRY(end_job(writer, count, why));
    }
    return STATUS_OK;
}

static status write_all_to_all(pattern_writer *writer, job *jobs, int *count, message *why)
{
    begin_job(writer, jobs, arena_format(writer->memory, "all-to-all of %d", writer->host_count));
    for (int source = 0; source < writer->host_count; source++)
        for (int target = 0; target < writer->host_count; target++)
            if (source != target)
                add_flow(writer, source, target, round(writer->bulk_bytes / 8));
    return end_job(writer, count, why);
}

/* One host sends message after message to another, which is taking in bulk from several more. */
static status write_short_messages(pattern_writer *writer, job *jobs, int *count, message *why)
{
    const sim_network *network = &writer->net->network;
    const sim_port *link = &network->ports[network->exits[network->nodes[writer->hosts[0]].first_exit]];
    const int senders = (int)lesser(BULK_SENDERS, writer->host_count - 2);
    const double round_trip_bytes = 4.0 * network->top_tier * (double)link->delay_ps * link->bytes_per_ps;
    const double message_count =
        MESSAGES_TIME_SHARE * senders * writer->bulk_bytes / (MESSAGE_BYTES + round_trip_bytes);
    begin_job(writer, jobs, "short messages beside bulk");
    for (int sender = 1; sender <= senders; sender++)
        add_flow(writer, sender, 0, writer->bulk_bytes);
    for (int k = 0; k < clamped(message_count, 1, MOST_MESSAGES); k++) {
        add_flow(writer, senders + 1, 0, MESSAGE_BYTES);
        if (k > 0)
            writer->dependencies[writer->dependency_count++] = (dependency){senders + k - 1, senders + k};
    }
    return end_job(writer, count, why);
}

status pattern_compile(pattern_kind kind, fabric *net, arena *memory, job *jobs, int *count, message *why)
{
    static status (*const writers[PATTERN_COUNT])(pattern_writer *, job *, int *, message *) = {
        write_incasts, write_all_to_all, write_short_messages};
    const double pool_bytes = net->buffer.pool_bytes > 0 ? net->buffer.pool_bytes : net->buffer.size_bytes;
    pattern_writer writer = {net, memory, .bulk_bytes = round(clamped(pool_bytes / 4, 1e6, 16e6))};
    *count = 0;
    TRY(choose_hosts(&writer, why));
    return writer.host_count < 3 ? STATUS_OK : writers[kind](&writer, jobs, count, why);
}
