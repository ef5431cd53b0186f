/* The tutorial's indented lines, as one shell script. */
#include "tests/support/program.h"

#include <sys/stat.h>
#include <unistd.h>

TEST(the_tutorial_leads_from_files_to_confirmed_advice)
{
    const char *script = "";
    for (char *rest = read_whole(SOURCE_FOLDER "/docs/tutorial.md", NULL), *line;
         (line = strsep(&rest, "\n")) != NULL;)
        if (strncmp(line, "    ", 4) == 0)
            script = formatted("%s%s\n", script, line);
    write_text("tutorial.sh", script);
    require(symlink(SOURCE_FOLDER "/examples", "examples") == 0 && mkdir("build", 0700) == 0 &&
            symlink(program_path, "build/rocetune") == 0);
    const finished run = wait_for(start_process(WORDS("sh", "-e", "tutorial.sh"), 0));
    if (run.exit_code != 0)
        fail_at(__FILE__, __LINE__, "%s", run.err);
    assert_contains(run.out, "The scenario is calibrated.");
    assert_contains(run.out, "Verdict: change.");
    assert_contains(run.out, "Trial 9 shortens");
    assert_contains(read_whole("tutorial/ecn-patch.json", NULL), "/ROCE/green_min_threshold");
    assert_contains(read_whole("tutorial/uplinks-patch.json", NULL), "/UPLINKS/green_min_threshold");
    assert_contains(read_whole("tutorial/report.html", NULL), "<svg");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_PROGRAM(the_tutorial_leads_from_files_to_confirmed_advice),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
