/* Every command of the tutorial, as one shell script, and then what those commands left behind. */
#include "tests/support/program.h"

#include <sys/stat.h>
#include <unistd.h>

#define STUDY "--db tutorial/rocetune.db"

/* The tutorial stops its practice switches itself, but not if a command fails first. */
#define STOP_SWITCHES_ON_EXIT "trap 'kill $! 2>/dev/null || true' EXIT\n"

static bool starts_with(const char *line, const char *start)
{
    return strncmp(line, start, strlen(start)) == 0;
}

/* The `sh` blocks. A command in any other form would go untested, so the page may have none. */
static const char *tutorial_commands(void)
{
    enum { PROSE, COMMANDS, OUTPUT } part = PROSE;
    const char *script = "";
    for (char *rest = read_whole(SOURCE_FOLDER "/docs/tutorial.md", NULL), *line;
         (line = strsep(&rest, "\n")) != NULL;) {
        if (part != PROSE && strcmp(line, "```") == 0)
            part = PROSE;
        else if (part == COMMANDS)
            script = formatted("%s%s\n", script, line);
        else if (strcmp(line, "```sh") == 0)
            part = COMMANDS;
        else if (strcmp(line, "```text") == 0)
            part = OUTPUT;
        else if (starts_with(line, "rocetune ") ||
                 (part == PROSE &&
                  (starts_with(line, "```") || starts_with(line, "    ") || strstr(line, "`rocetune "))))
            fail_at(__FILE__, __LINE__, "this line of the tutorial would not be run: %s", line);
    }
    assert_int_equal(part, PROSE);
    return script;
}

static void assert_study_is_as_told(void)
{
    json_t *result = json_of("report " STUDY);
    assert_true(json_is_true(at(result, "calibrated")));
    assert_true(json_is_true(at(result, "confirmed")));
    assert_string_equal(text_at(result, "verdict"), "change");
    assert_string_equal(text_at(result, "steps.0.where"), "switches");
    assert_string_equal(text_at(result, "steps.1.where"), "nics");
    assert_string_equal(text_at(result, "experiments.0.outcome"), "faster");
    assert_true(json_array_size(at(json_of("confirm --trial 9 " STUDY), "broken_guards")) > 0);

    const double kmin_bytes = number_at(result, "steps.0.settings.kmin");
    assert_contains(read_whole("tutorial/host-ports.sh", NULL), formatted("-gmin %.0f ", kmin_bytes));
    assert_contains(read_whole("tutorial/host-ports.sh", NULL), "'ROCE'");
    assert_contains(read_whole("tutorial/uplinks.sh", NULL), "'UPLINKS'");
    assert_contains(read_whole("tutorial/nics.sh", NULL), text_at(result, "steps.1.changed.0"));
    assert_contains(read_whole("tutorial/report.html", NULL), "<svg");
}

TEST(the_tutorial_leads_from_files_to_measured_advice)
{
    require(symlink(SOURCE_FOLDER "/examples", "examples") == 0 && mkdir("build", 0700) == 0 &&
            symlink(program_path, "build/rocetune") == 0);
    /* Otherwise the practice benchmark would prefer a release build in the source folder. */
    const finished run = shell(formatted(
        "export ROCETUNE=\"$PWD/build/rocetune\"\n" STOP_SWITCHES_ON_EXIT "%s", tutorial_commands()));
    if (run.exit_code != 0)
        fail_at(__FILE__, __LINE__, "%s", run.err);

    assert_study_is_as_told();
    assert_contains(run.out, "leaf02  changed");
    assert_contains(run.out, "leaf02  restored");
    assert_contains(run.out, "gpu02  changed");
    assert_contains(run.out, "gpu02  restored");
    assert_string_equal(text_at(json_of("diagnose tutorial/before.txt tutorial/after.txt"), "verdict"),
                        "tunable");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_PROGRAM(the_tutorial_leads_from_files_to_measured_advice),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
