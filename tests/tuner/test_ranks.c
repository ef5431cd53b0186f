/* Real MPI ranks, on this machine's shared memory and loopback. */
#include "tests/support/program.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static void write_scenario(void)
{
    if (!file_exists(formatted("%s-mpi", program_path)))
        skip();
    write_incast(6, "600KB");
    write_text("scenario.yaml",
               STAR_FABRIC FLOW_WORKLOAD "settings: {kmin: 50KB}\ntune: {seeds: 2, confirm: 1GB}\n");
}

/* The ranks after the first start in a folder of their own, and write their process ids there. */
static child start_ranks(const char *line)
{
    (void)mkdir("apart", 0700);
    if (geteuid() == 0) /* as in a container */
        require(setenv("OMPI_ALLOW_RUN_AS_ROOT", "1", 1) == 0 &&
                setenv("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1", 1) == 0);
    require(setenv("LSAN_OPTIONS", "detect_leaks=0", 1) == 0); /* Open MPI leaks */
    const char *script = formatted(
        "exec mpirun --oversubscribe --bind-to none --mca btl self,vader --mca oob_tcp_if_include lo"
        " -n 1 \"$0\" %s : -n 2 sh -c 'cd apart; echo $$ >rank; exec \"$@\"' sh \"$0\" %s",
        line, line);
    const child started = start_process(WORDS("sh", "-c", script, program_path), 0);
    require(unsetenv("LSAN_OPTIONS") == 0);
    return started;
}

static const char *output_on_ranks(const char *line)
{
    const finished run = wait_for(start_ranks(line));
    if (run.exit_code != 0)
        fail_at(__FILE__, __LINE__, "'%s' ended with %d: %s", line, run.exit_code, run.err);
    return run.out;
}

TEST(ranks_without_the_files_give_the_same_study_as_threads)
{
    write_scenario();
    assert_string_equal(output_on_ranks("tune scenario.yaml --trials 54 --batch 6 --db ranks.db --json"),
                        output_of("tune scenario.yaml --trials 54 --batch 6 --json"));
    assert_string_equal(output_of("trials --json --db ranks.db"), output_of("trials --json"));
    assert_string_equal(output_on_ranks("simulate scenario.yaml --seeds 7 --json"),
                        output_of("simulate scenario.yaml --seeds 7 --json"));
    static const char *const fabrics = "compare scenario.yaml fabric.link=50G,200G kmin=9KB --seeds 4 --json";
    assert_string_equal(output_on_ranks(fabrics), output_of(fabrics));
    assert_false(file_exists("apart/ranks.db"));
}

TEST(bad_input_is_told_once_and_ends_every_rank)
{
    write_scenario();
    const finished run = wait_for(start_ranks("tune absent.yaml"));
    assert_int_equal(run.exit_code, 2);
    const char *named = strstr(run.err, "absent.yaml");
    require(named);
    assert_null(strstr(named + 1, "absent.yaml"));
}

TEST(after_a_rank_dies_resume_loses_nothing_that_had_finished)
{
    write_scenario();
    const child running = start_ranks("tune scenario.yaml --trials 100000");
    while (!strstr(rocetune("trials --csv").out, "\n20,complete"))
        require(is_running(running));
    require(kill((pid_t)strtol(read_whole("apart/rank", NULL), NULL, 10), SIGKILL) == 0);
    assert_int_not_equal(wait_for(running).exit_code, 0);
    assert_contains(output_of("trials --csv"), "\n20,complete");
    assert_string_equal(output_on_ranks("resume --trials 40 --json"),
                        output_of("tune scenario.yaml --trials 40 --db whole.db --json"));
}

TEST(without_mpi_only_the_first_rank_works)
{
    write_incast(2, "1MB");
    write_text("scenario.yaml", STAR_FABRIC FLOW_WORKLOAD);
    const char *script =
        "cp \"$0\" alone; for rank in 0 1; do PMI_SIZE=2 PMI_RANK=$rank ./alone tune scenario.yaml --trials 2; done";
    const finished run = wait_for(start_process(WORDS("sh", "-ec", script, program_path), 0));
    assert_int_equal(run.exit_code, 0);
    assert_contains(run.err, "MPI");
    assert_exactly(number_at(json_of("report"), "study"), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_PROGRAM(ranks_without_the_files_give_the_same_study_as_threads),
        WITH_PROGRAM(bad_input_is_told_once_and_ends_every_rank),
        WITH_PROGRAM(after_a_rank_dies_resume_loses_nothing_that_had_finished),
        WITH_PROGRAM(without_mpi_only_the_first_rank_works),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
