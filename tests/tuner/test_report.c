/* The HTML report, the trials that it invites the user to choose, and traces. */
#include "tests/support/practice.h"
#include "tests/support/sql.h"

#include <stdlib.h>
#include <unistd.h>

#define HOSTILE_NAME "<img>'&\".yaml"

static void tune_incast(const char *path, const char *options)
{
    write_incast(4, "3MB");
    write_text(
        path,
        "# </pre><script>alert(1)</script>\n" STAR_FABRIC FLOW_WORKLOAD
        "settings: {kmin: 20KB, kmax: 60KB}\ntune: {vary: [ecn, rpg_time_reset], seeds: 1, confirm: 3GB, guards: short-messages}\n");
    (void)output_of(formatted("tune %s %s", path, options));
}

/* It leaves what it found in the title, as JSON. */
static const char PROBE[] =
    "<script>const all = selector => [...document.querySelectorAll(selector)], box = each => each.getBoundingClientRect();\n"
    "const meet = (a, b) => a.left < b.right && b.left < a.right && a.top + 3 < b.bottom && b.top + 3 < a.bottom;\n"
    "const within = (a, b) => a.left >= b.left - 1 && a.right <= b.right + 1 && a.top >= b.top - 1 && a.bottom <= b.bottom + 1;\n"
    "const texts = all('svg text');\n"
    "document.title = JSON.stringify({\n"
    "  sections: all('h2').length, ids: all('[id]').map(each => each.id).join(),\n"
    "  plots: all('svg').length,\n"
    "  spill: document.documentElement.scrollWidth - document.documentElement.clientWidth,\n"
    "  clipped: texts.filter(each => !within(box(each), box(each.ownerSVGElement))).map(each => each.textContent).join(),\n"
    "  colliding: texts.filter(a => texts.some(b => a != b && meet(box(a), box(b)))).map(each => each.textContent).join(),\n"
    "  least_text_px: Math.min(...texts.map(each => Math.min(box(each).height, 99) || 99).filter(px => px > 0)),\n"
    "  foreign: all('img, script, link, iframe, a, [src], [href]').length - 1})</script>";

static const char BROWSE[] =
    "exec \"$(command -v chromium || command -v chromium-browser)\" --headless --disable-gpu --no-first-run $0 "
    "--disable-background-networking --disable-component-update --host-resolver-rules='MAP * ~NOTFOUND' "
    "--user-data-dir=profile --window-size=1280,800 --dump-dom \"file://$PWD/probed.html\"";

/* At a laptop's width. The page's policy forbids scripts, so a copy without it is probed. */
static json_t *seen_in_browser(const char *path)
{
    write_text("probed.html", formatted("%s%s", read_whole(path, NULL), PROBE));
    replace_text("probed.html", "Content-Security-Policy", "Nothing");
    const finished run =
        wait_for(start_process(WORDS("sh", "-c", BROWSE, geteuid() == 0 ? "--no-sandbox" : ""), 0));
    const char *start = strstr(run.out, "<title>{"), *end = strstr(run.out, "}</title>");
    if (!start || !end)
        fail_at(__FILE__, __LINE__, "Chromium gave no result: %s", run.err);
    start += strlen("<title>");
    return parsed(formatted("%.*s", (int)(end + 1 - start), start));
}

TEST(the_report_of_2000_trials_is_small_and_reads_well_in_a_browser)
{
    tune_incast(HOSTILE_NAME, "--trials 2000 --search random");
    assert_string_equal(output_of("report --html page.html"), "");
    size_t length;
    const char *page = read_whole("page.html", &length);
    assert_between((double)length, 5e4, 2e6);
    json_t *result = json_of("report");
    assert_string_equal(text_at(result, "verdict"), "change");
    assert_names(page, ", 2000 ", formatted("trial %.0f,", number_at(result, "challenger.trial")),
                 text_at(result, "reason"));
    assert_contains(page, "default-src 'none'");
    assert_true(!strstr(page, "nan") && !strstr(page, "inf "));

    json_t *seen = seen_in_browser("page.html");
    assert_exactly(number_at(seen, "sections"), 11 + (double)json_array_size(at(result, "steps")));
    assert_names(text_at(seen, "ids"), "steps", "guards", "cluster", "assumed", "causes", "trade-offs",
                 "command");
    assert_between(number_at(seen, "plots"), 11, 15);
    assert_exactly(number_at(seen, "spill"), 0);
    assert_string_equal(text_at(seen, "clipped"), "");
    assert_string_equal(text_at(seen, "colliding"), "");
    assert_true(number_at(seen, "least_text_px") >= 11);
    assert_exactly(number_at(seen, "foreign"), 0);
}

TEST(the_command_in_the_report_repeats_the_run)
{
    tune_incast(HOSTILE_NAME, "--trials 14 --seed 7 --batch 3");
    (void)output_of("report --html page.html");
    const char *start = strstr(read_whole("page.html", NULL), "\"command\">rocetune"), *command = "\"$0\"";
    require(start);
    for (const char *c = start + strlen("\"command\">rocetune"); *c != '<';
         c = *c == '&' ? strchr(c, ';') + 1 : c + 1)
        command = formatted("%s%c", command, *c == '&' ? (char)strtol(c + 2, NULL, 10) : *c);
    assert_int_equal(wait_for(start_process(WORDS("sh", "-c", command, program_path), 0)).exit_code, 0);
    assert_string_equal(output_of("trials --study 2 --csv"), output_of("trials --study 1 --csv"));
}

TEST(the_setting_that_matters_is_ranked_first)
{
    write_text(
        "job.yaml",
        "fabric: {servers: 4, link: 100Gbps}\ntune: {vary: [ecn, partition], seeds: 1, confirm: 0}\n"
        "workload: {layers: [{bytes: 8MB, forward: 100us, backward: 100us}], framework: bytescheduler}\n");
    (void)output_of("tune job.yaml --trials 40");
    (void)output_of("report --html page.html");
    const char *bars = strstr(read_whole("page.html", NULL), "aria-label=\"Which settings matter\"");
    require(bars && strstr(bars, ">partition<"));
    assert_true(strstr(bars, ">partition<") < strstr(bars, ">kmin<"));
    assert_null(strstr(bars, "aria-label=\"kmin\"")); /* no queue forms, so it earns no slice */
    assert_true(json_is_false(at(json_of("report"), "confirmation.heat_on_packets")));
    assert_contains(bars, ">again,"); /* the legend does not say packets */
}

TEST(the_report_shows_the_limits_and_every_class_of_ports)
{
    make_study("fabric: {servers: 4, leaves: 2, spines: 1, link: 100Gbps, uplink: 400Gbps}\n" FLOW_WORKLOAD
               "tune: {limits: {pause_time: 123us}}\n");
    set_advice("{\"rpg_ai_rate\": 50}");
    (void)output_of("report --html page.html");
    assert_contains(read_whole("page.html", NULL), "<td>123 us<");
    assert_null(strstr(read_whole("page.html", NULL), "class=\"ports\""));
    set_advice("{\"kmin\": 400000}");
    (void)output_of("report --html page.html");
    assert_contains(read_whole("page.html", NULL),
                    "400Gbps spine ports</td><td>600KB / 6MB / 100%</td><td>1.6MB / 6MB / 100%<");
}

TEST(a_report_takes_the_place_of_an_earlier_one_only)
{
    tune_incast("job.yaml", "--trials 1");
    (void)output_of("report --html page.html");
    (void)output_of("report --html page.html");
    assert_contains(read_whole("page.html", NULL), "12 trials");
    assert_exits("report --html rocetune.db", 2, "rocetune.db");
    assert_string_equal(output_of("report --html -"), read_whole("page.html", NULL));
    assert_false(file_exists("-"));
    assert_exits("report --html job.yaml", 2, "job.yaml");
    assert_exits("report --html none/page.html", 2, "none/page.html");
    assert_exits("report --html page.html --json", 2, "--json", "--html");
    assert_exits("report --html /dev/full", 1, "/dev/full");
    run_sql("rocetune.db", "UPDATE study SET result = NULL; DELETE FROM trial");
    (void)output_of("report --html page.html");
    assert_true(json_is_false(at(json_of("report"), "finished")));
    assert_names(read_whole("page.html", NULL), text_at(json_of("report"), "reason"));
}

static int trial_that_was_no_finalist(json_t *result)
{
    for (int trial = 1;; trial++) {
        bool is_finalist = false;
        for (size_t i = 0; i < json_array_size(at(result, "finalists")); i++)
            is_finalist |= number_at(result, formatted("finalists.%zu.trial", i)) == trial;
        if (!is_finalist)
            return trial;
    }
}

TEST(a_chosen_trial_tells_of_other_ports_and_of_having_had_no_packets)
{
    write_incast(3, "1MB");
    write_text("job.yaml",
               "fabric: {servers: 4, leaves: 2, spines: 1, link: 100Gbps, uplink: 400Gbps}\n" FLOW_WORKLOAD
               "tune: {vary: [ecn], seeds: 1, confirm: 200}\n");
    (void)output_of("tune job.yaml --trials 4");
    json_t *judged = json_of("confirm --trial 3");
    require(json_is_false(at(judged, "confirmed")) && has_note(judged, "unconfirmed"));
    assert_shows(output_of("confirm --trial 3"), note_text(judged, "unconfirmed"));
    assert_string_equal(text_at(json_of("confirm --trial 3"), "notes.1.kind"), "other-ports");
    start_switches("nvue", 1, NULL);
    const finished refused = rocetune(PUSH " --apply --trial 3");
    assert_int_equal(refused.exit_code, 2);
    assert_names(refused.err, "trial 3", "study 1", "--unconfirmed");
}

TEST(any_confirmed_trial_can_be_exported_and_pushed)
{
    tune_incast("job.yaml", "--trials 20");
    json_t *result = json_of("report"), *trials = json_of("trials");
    const int finalist = (int)number_at(result, "finalists.0.trial"),
              other = trial_that_was_no_finalist(result);
    assert_true(
        json_equal(at(parsed(output_of(formatted("export --format json --trial %d", finalist))), "settings"),
                   at(trials, formatted("%d.settings", finalist))));
    start_switches("nvue", 1, NULL);
    const char *push = formatted(PUSH " --apply --accept-drift --trial %d", other);
    assert_exits(push, 2, formatted("'rocetune confirm --trial %d'", other));
    assert_string_equal(writes_received(1), "");

    json_t *judged = json_of(formatted("confirm --trial %d", other));
    const double kmin = number_at(trials, formatted("%d.settings.kmin", other));
    assert_string_equal(text_at(judged, "confirmation.engine"), "packet");
    assert_true(number_at(judged, "confirmation.first_seed") != number_at(result, "confirmation.first_seed"));
    assert_exactly(number_at(judged, "current.metrics.iteration_time_us"),
                   number_at(json_of(formatted("simulate job.yaml --engine packet --seed %.0f --seeds %.0f",
                                               number_at(judged, "confirmation.first_seed"),
                                               number_at(judged, "confirmation.seeds"))),
                             "iteration_time_us"));
    (void)output_of(push);
    assert_contains(writes_received(1), formatted("\"min-threshold\": %.0f,", kmin));
    assert_true(json_equal(json_of("report"), result));
    (void)output_of("report --html page.html");
    assert_contains(read_whole("page.html", NULL),
                    text_at(json_of(formatted("confirm --trial %d", other)), "reason"));

    run_sql("rocetune.db",
            "UPDATE confirmation SET result = json_set(result, '$.within_limits', json('false'))");
    assert_names(rocetune(formatted("export --format nvue --trial %d", other)).err,
                 formatted("trial %d", other), "limit");
    assert_exits("confirm --trial 20", 2, "trial 20");
    assert_exits("confirm", 2, "--trial");
}

typedef struct {
    double end_us, compute_us, transfers, paused_percent;
} trace_totals;

/* Also checks that no two processes share a thread. */
static trace_totals totals_of(const char *path)
{
    trace_totals sum = {0};
    size_t i;
    json_t *event, *events = at(parsed(read_whole(path, NULL)), "traceEvents");
    json_t *process_of_thread = parsed("{}");
    json_array_foreach (events, i, event) {
        const double process = number_at(event, "pid");
        if (json_object_get(event, "tid") != NULL) {
            const char *thread = formatted("thread %.0f", number_at(event, "tid"));
            if (json_object_get(process_of_thread, thread) == NULL)
                assert_int_equal(json_object_set(process_of_thread, thread, at(event, "pid")), 0);
            assert_exactly(number_at(process_of_thread, thread), process);
        }
        if (*text_at(event, "ph") == 'X') {
            sum.end_us = fmax(sum.end_us, number_at(event, "ts") + number_at(event, "dur"));
            sum.compute_us += process == 1 ? number_at(event, "dur") : 0;
            sum.transfers += process == 2;
        } else if (*text_at(event, "ph") == 'C' && process == 5) {
            sum.paused_percent += number_at(event, "args.%");
        }
    }
    return sum;
}

TEST(a_trace_agrees_with_the_metrics_and_is_bounded)
{
    write_text(
        "job.yaml",
        "fabric: {servers: 4, link: 100Gbps}\n"
        "workload: {layers: [{bytes: 30MB, forward: 1ms, backward: 2ms, repeat: 3}], iterations: 1}\n");
    json_t *measured = json_of("simulate job.yaml --trace trace.json");
    trace_totals sum = totals_of("trace.json");
    assert_near(sum.end_us, number_at(measured, "iteration_time_us"), 1e-6);
    assert_near(sum.compute_us, 9000, 1e-6);
    assert_exactly(sum.transfers, 3);

    write_incast(8, "2MB");
    write_text("job.yaml", STAR_FABRIC FLOW_WORKLOAD "settings: {preset: pfc-only}\n");
    (void)output_of("simulate job.yaml --trace trace.json");
    assert_true(totals_of("trace.json").paused_percent > 0);

    size_t length;
    write_text(
        "job.yaml",
        "fabric: {servers: 2, link: 100Gbps}\n"
        "workload: {layers: [{bytes: 4, forward: 1us, backward: 1us, repeat: 2000}], sync: parameter-server, parameter_servers: 1}\n");
    replace_text("job.yaml", "servers: 2", "servers: 34");
    assert_names(rocetune("simulate job.yaml --trace trace.json").err,
                 formatted("%d spans", TIMELINE_MAX_SPANS));
    assert_contains(read_whole("trace.json", &length), "some spans are left out");
    assert_true(length < 10000000);
    assert_exits("simulate job.yaml --trace job.yaml", 2, "job.yaml");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_PROGRAM(the_report_of_2000_trials_is_small_and_reads_well_in_a_browser),
        WITH_PROGRAM(the_command_in_the_report_repeats_the_run),
        WITH_PROGRAM(the_setting_that_matters_is_ranked_first),
        WITH_PROGRAM(the_report_shows_the_limits_and_every_class_of_ports),
        WITH_PROGRAM(a_report_takes_the_place_of_an_earlier_one_only),
        WITH_PROGRAM(a_chosen_trial_tells_of_other_ports_and_of_having_had_no_packets),
        WITH_PROGRAM(any_confirmed_trial_can_be_exported_and_pushed),
        WITH_PROGRAM(a_trace_agrees_with_the_metrics_and_is_bounded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
