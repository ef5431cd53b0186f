/* Chakra traces, written here byte by byte, against arithmetic and against the same job in other words. */
#include "tests/support/jobs.h"

#define FOUR_SERVERS "fabric: {servers: 4, link: 100Gbps}\n"
#define TRACE_JOB "workload: {profile: job.0.et, piece_overhead: 0us, " SIMPLE_RINGS

enum { COMPUTE = 4, SEND, RECEIVE, COLLECTIVE };
enum { REDUCING = 0, GATHERING = 2 };

typedef struct {
    uint64_t id, type, after[2], duration_us, comm_type, bytes, peer, stream;
    const char *group;
} node;

typedef struct {
    char bytes[2048];
    size_t length;
} encoded;

static void put_varint(encoded *out, uint64_t value)
{
    for (; value > 0x7F; value >>= 7)
        out->bytes[out->length++] = (char)(value | 0x80);
    out->bytes[out->length++] = (char)value;
}

static void put_number(encoded *out, uint64_t field, uint64_t value)
{
    put_varint(out, field << 3);
    put_varint(out, value);
}

/* Without a field it is a whole message. */
static void put_bytes(encoded *out, uint64_t field, const char *bytes, size_t length)
{
    if (field > 0)
        put_varint(out, field << 3 | 2);
    put_varint(out, length);
    memcpy(out->bytes + out->length, bytes, length);
    out->length += length;
}

static void put_attribute(encoded *out, const char *name, uint64_t number, const char *text)
{
    encoded attribute = {0};
    put_bytes(&attribute, 1, name, strlen(name));
    if (text)
        put_bytes(&attribute, 29, text, strlen(text));
    else
        put_number(&attribute, 9, number);
    put_bytes(out, 10, attribute.bytes, attribute.length);
}

/* The nodes end with one whose id is 0. */
static void write_rank(int rank, const node *nodes)
{
    encoded file = {0};
    put_bytes(&file, 0, "\x0A\0050.0.4", 7);
    for (; nodes->id > 0; nodes++) {
        encoded one = {0};
        put_number(&one, 1, nodes->id);
        put_number(&one, 3, nodes->type);
        for (int i = 0; i < 2 && nodes->after[i] > 0; i++)
            put_number(&one, 5, nodes->after[i]);
        put_number(&one, 7, nodes->duration_us);
        put_attribute(&one, "comm_type", nodes->comm_type, NULL);
        put_attribute(&one, "comm_size", nodes->bytes, NULL);
        put_attribute(&one, nodes->type == SEND ? "comm_dst" : "comm_src", nodes->peer, NULL);
        put_attribute(&one, "stream", nodes->stream, NULL);
        if (nodes->group)
            put_attribute(&one, "pg_name", 0, nodes->group);
        put_bytes(&file, 0, one.bytes, one.length);
    }
    write_bytes(formatted("job.%d.et", rank), file.bytes, file.length);
}

#define WRITE_RANK(rank, ...) write_rank(rank, (const node[]){__VA_ARGS__, {0}})

static metrics run_of(const char *workload)
{
    assert_ok(load_text(formatted(FOUR_SERVERS NO_LATENCY "%s}\n", workload)));
    return run_seeds(&sim_fluid_engine, 1, "");
}

TEST(a_collective_takes_what_it_takes_bare_and_hides_what_does_not_wait_for_it)
{
    const metrics bare =
        run_of("workload: {collective: all-gather, sizes: 40MB, piece_overhead: 0us, " SIMPLE_RINGS);
    WRITE_RANK(0, {3, COMPUTE, {1, 2}, .duration_us = 500},
               {1, COLLECTIVE, .comm_type = GATHERING, .bytes = 10000000}, {2, COMPUTE, .duration_us = 1000});
    const metrics traced = run_of(TRACE_JOB);
    assert_near(time_us(traced), time_us(bare) + 500, 1e-3);
    assert_exactly(traced.of[METRIC_FABRIC_BYTES], bare.of[METRIC_FABRIC_BYTES]);
    assert_exactly(traced.of[METRIC_COMPUTE_TIME], 1500);
    assert_exactly(run_of(TRACE_JOB ", compute_scale: 2").of[METRIC_COMPUTE_TIME], 3000);
}

TEST(a_stream_runs_its_nodes_in_turn_and_streams_overlap)
{
    for (uint64_t stream = 0; stream <= 1; stream++) {
        WRITE_RANK(0, {1, COMPUTE, .duration_us = 700}, {2, COMPUTE, .duration_us = 300, .stream = stream},
                   {3, COLLECTIVE, .comm_type = REDUCING, .bytes = 8});
        assert_exactly(run_of(TRACE_JOB).of[METRIC_COMPUTE_TIME], stream ? 700 : 1000);
    }
}

TEST(ranks_meet_in_their_groups_and_wait_for_the_slowest)
{
    for (int rank = 0; rank < 4; rank++)
        WRITE_RANK(
            rank, {1, COMPUTE, .duration_us = rank == 2 ? 900 : 100},
            {2, COLLECTIVE, {1}, .comm_type = REDUCING, .bytes = 1000000, .group = rank % 2 ? "odd" : "even"},
            {3,
             COMPUTE,
             {2},
             .duration_us = rank == 0   ? 50
                            : rank == 1 ? 500
                                        : 1});
    const metrics measured = run_of(TRACE_JOB);
    assert_exactly(measured.of[METRIC_COMPUTE_TIME], 950);
    assert_exactly(measured.of[METRIC_FABRIC_BYTES], 4 * 1e6);

    WRITE_RANK(3, {2, COLLECTIVE, .comm_type = GATHERING, .bytes = 1000000, .group = "odd"});
    assert_refused(load_text(FOUR_SERVERS TRACE_JOB "}\n"), "job.0.et", "'odd'");
}

TEST(a_receive_waits_for_its_send)
{
    WRITE_RANK(0, {1, COMPUTE, .duration_us = 200}, {2, SEND, {1}, .bytes = 12500000, .peer = 1});
    assert_refused(load_text(FOUR_SERVERS TRACE_JOB "}\n"), "job.0.et", "2 GPUs", "gpus");
    WRITE_RANK(1, {1, RECEIVE, .bytes = 12500000, .peer = 0}, {2, COMPUTE, {1}, .duration_us = 300});
    assert_between(time_us(run_of(TRACE_JOB)), 200 + 1000 + 300, 200 + 1060 + 300);

    WRITE_RANK(0, {1, RECEIVE, .bytes = 8, .peer = 1}, {2, SEND, {1}, .bytes = 8, .peer = 1});
    WRITE_RANK(1, {1, RECEIVE, .bytes = 8, .peer = 0}, {2, SEND, {1}, .bytes = 8, .peer = 0});
    assert_refused(load_text(FOUR_SERVERS TRACE_JOB "}\n"), "job.0.et", "rank 1");
}

TEST(one_rank_of_a_ring_stands_for_all)
{
    WRITE_RANK(0, {1, SEND, .bytes = 12500000, .peer = 1}, {2, RECEIVE, .bytes = 12500000, .peer = 2},
               {3, SEND, {2}, .bytes = 12500000, .peer = 1}, {4, RECEIVE, .bytes = 12500000, .peer = 2});
    const metrics measured = run_of(TRACE_JOB);
    assert_exactly(measured.of[METRIC_FABRIC_BYTES], 3 * 2 * 12.5e6);
    assert_between(time_us(measured), 2000, 2120);
}

TEST(a_broken_trace_is_refused)
{
    WRITE_RANK(0, {1, COLLECTIVE, {2}, .bytes = 8}, {2, COMPUTE, .after = {1}});
    assert_refused(load_text(FOUR_SERVERS TRACE_JOB "}\n"), "job.0.et", "node 2");
    size_t length;
    const char *whole = read_whole("job.0.et", &length);
    write_bytes("job.0.et", whole, length - 3);
    assert_refused(load_text(FOUR_SERVERS TRACE_JOB "}\n"), "job.0.et", "1 nodes");
    write_bytes("job.0.et", whole, 12); /* before any attribute */
    assert_refused(load_text(FOUR_SERVERS TRACE_JOB "}\n"), "job.0.et", "0 nodes");
}

TEST(a_missing_rank_does_not_shrink_the_job)
{
    for (int rank = 0; rank < 4; rank += 1 + (rank == 1))
        WRITE_RANK(rank, {1, COLLECTIVE, .comm_type = REDUCING, .bytes = 1000000});
    assert_refused(load_text(FOUR_SERVERS TRACE_JOB "}\n"), "job.2.et");
    assert_exactly(run_of(TRACE_JOB ", gpus: 4").of[METRIC_FABRIC_BYTES], 6 * 1e6);
    assert_int_equal(loaded.noticed.notes.count, 1);
}

TEST(ranks_may_be_padded_with_zeros)
{
    size_t length;
    WRITE_RANK(0, {1, COLLECTIVE, .comm_type = REDUCING, .bytes = 1000000});
    const char *whole = read_whole("job.0.et", &length);
    write_bytes("rank_00.et", whole, length);
    write_bytes("rank_01.et", whole, length);
    assert_exactly(run_of("workload: {profile: rank_00.et, " SIMPLE_RINGS).of[METRIC_FABRIC_BYTES], 2 * 1e6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_JOBS(a_collective_takes_what_it_takes_bare_and_hides_what_does_not_wait_for_it),
        WITH_JOBS(a_stream_runs_its_nodes_in_turn_and_streams_overlap),
        WITH_JOBS(ranks_meet_in_their_groups_and_wait_for_the_slowest),
        WITH_JOBS(a_receive_waits_for_its_send),
        WITH_JOBS(one_rank_of_a_ring_stands_for_all),
        WITH_JOBS(a_broken_trace_is_refused),
        WITH_JOBS(a_missing_rank_does_not_shrink_the_job),
        WITH_JOBS(ranks_may_be_padded_with_zeros),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
