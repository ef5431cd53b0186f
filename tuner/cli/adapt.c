/* The three commands that re-tune partition and credit as conditions change. */
#include "tuner/cli/commands.h"

#include "tuner/adapt/protocol.h"
#include "tuner/adapt/replay.h"
#include "tuner/cli/terminal.h"
#include "tuner/text/layout.h"

#include <errno.h>
#include <string.h>

enum { DEFAULT_TRIALS = 4000, DEFAULT_REPLAY_SEEDS = 4, LONGEST_LINE_BYTES = 1 << 16 };

typedef status (*predictor_action)(predictor *model, const arguments *given, message *why);

static status with_predictor(const arguments *given, predictor_action act, message *why)
{
    predictor model = {0};
    const status code = act(&model, given, why);
    terminal_clear_progress();
    predictor_release(&model);
    return code;
}

/* ---- train ---- */

static status train_new(predictor *model, const arguments *given, message *why)
{
    const int trial_count =
        is_given(given, OPTION_TRIALS) ? (int)given->number[OPTION_TRIALS] : DEFAULT_TRIALS;
    if (trial_count < LEAST_PREDICTOR_TRIALS)
        return BAD_INPUT(why, "--trials: a predictor needs at least %d", LEAST_PREDICTOR_TRIALS);
    TRY(predictor_create(model, given->text[OPTION_DB], given->operand, (uint64_t)given->number[OPTION_SEED],
                         why));
    terminal_warn(&model->model.noticed);
    const worker_pool workers = options_workers(given);
    TRY(predictor_train(model, &(predictor_workers){&workers, terminal_interrupted(), terminal_show_share},
                        trial_count, why));
    terminal_clear_progress();
    if (is_given(given, OPTION_JSON))
        return print_json(stdout,
                          json_pack("{sI si si so}", "predictor", (json_int_t)model->record.id, "trials",
                                    trial_count, "candidates", model->candidates.count, "held_out_error",
                                    encode_number(model->held_out_error)),
                          why);
    printf("Predictor %lld has learnt from %d simulated trials, and chooses among %d schedules.\n"
           "Its median error on trials that it had not seen is %.1f%%, the noise of their seeds included.\n",
           (long long)model->record.id, trial_count, model->candidates.count, 100 * model->held_out_error);
    return STATUS_OK;
}

static status train(const arguments *given, message *why)
{
    const status code = with_predictor(given, train_new, why);
    if (code == STATUS_INTERRUPTED)
        message_append(why, "; the same command goes on from here");
    return code;
}

/* ---- serve ---- */

/* False at the end of the input. What does not fit is passed over, and still counted in `length`. */
static bool read_line(char *line, size_t *length)
{
    int c;
    for (*length = 0; (c = getchar()) != EOF && c != '\n'; ++*length)
        if (*length < LONGEST_LINE_BYTES)
            line[*length] = (char)c;
    line[*length < LONGEST_LINE_BYTES ? *length : LONGEST_LINE_BYTES] = '\0';
    return c != EOF || *length > 0;
}

static status answer_line(adviser *follower, const char *line, size_t length, int64_t number, message *why)
{
    if (length > LONGEST_LINE_BYTES)
        return BAD_INPUT(why, "it is longer than %d bytes", LONGEST_LINE_BYTES);
    const size_t mark_bytes = strncmp(line, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    if (mark_bytes + strspn(line + mark_bytes, " \t\r") == length)
        return STATUS_OK;
    job_report heard;
    TRY(protocol_read_report(line + mark_bytes, length - mark_bytes, &heard, why));
    const answer given = adviser_hear(follower, &heard);
    TRY(print_json_line(stdout, protocol_encode_answer(number, &given), "", why));
    return puts("") < 0 || fflush(stdout) != 0
               ? FAIL(STATUS_FAILED, why, "cannot write the output: %s", strerror(errno))
               : STATUS_OK;
}

static status follow_job(predictor *model, const arguments *given, message *why)
{
    TRY(predictor_open(model, given->text[OPTION_DB], given->number[OPTION_PREDICTOR], why));
    adviser follower = adviser_open(model);
    char *line = ARENA_NEW(&model->memory, char, LONGEST_LINE_BYTES + 1);
    size_t length;
    if (!line)
        return OUT_OF_MEMORY(why);
    for (int64_t number = 1; read_line(line, &length); number++) {
        const status code = answer_line(&follower, line, length, number, why);
        if (code != STATUS_BAD_INPUT)
            TRY(code);
        else
            terminal_say("warning: line %lld is skipped: %s", (long long)number, why->text);
    }
    return ferror(stdin) ? FAIL(STATUS_FAILED, why, "cannot read the input: %s", strerror(errno)) : STATUS_OK;
}

static status serve(const arguments *given, message *why)
{
    return with_predictor(given, follow_job, why);
}

/* ---- replay ---- */

static cell schedule_text(const timed_schedule *outcome)
{
    return cell_of("%s / %s", units_rounded(outcome->used.partition_bytes, UNIT_BYTES).text,
                   units_rounded(outcome->used.credit_bytes, UNIT_BYTES).text);
}

static status print_replay(const replay_result *result, message *why)
{
    text_table table = {0};
    TABLE_ADD(&table, "Gb/s", "compute", "workers", "changes", "ends on", "iteration",
              "best partition / credit", "over it");
    for (const replayed_phase *phase = result->phases.items; phase < LIST_END(&result->phases); phase++) {
        const timed_schedule *adapted = &phase->adapted;
        TABLE_ADD(&table, cell_of("%g", phase->bandwidth_gbps).text,
                  cell_of("%gx", phase->compute_speed).text, cell_of("%d", phase->workers).text,
                  cell_of("%d", phase->change_count).text, schedule_text(adapted).text,
                  metric_text(METRIC_ITERATION_TIME, adapted->iteration_time_us).text,
                  schedule_text(&phase->best).text, cell_percent(phase->over_best).text);
    }
    puts("Simulated on the fluid engine. Times include the cost of changes, and the wait for each.\n");
    TRY(table_print(stdout, &table, why));
    message text;
    message_set(
        &text,
        "Adapting takes %s an iteration: %s against the best fixed schedule (%s), and %s against the scenario's own.",
        metric_text(METRIC_ITERATION_TIME, result->iteration_time_us).text,
        cell_percent(-result->gain_over_best_fixed).text, schedule_text(&result->best_fixed).text,
        cell_percent(-result->gain_over_current).text);
    putchar('\n');
    print_paragraph(stdout, "", text.text);
    return STATUS_OK;
}

static status replay_trace(predictor *model, const arguments *given, message *why)
{
    text_file file;
    condition_trace trace = {0};
    warnings noticed = {.memory = &model->memory};
    const int seed_count =
        is_given(given, OPTION_SEEDS) ? (int)given->number[OPTION_SEEDS] : DEFAULT_REPLAY_SEEDS;
    if (seed_count > MAX_SEEDS)
        return BAD_INPUT(why, "--seeds: a replay takes at most %d", MAX_SEEDS);
    TRY(predictor_open(model, given->text[OPTION_DB], given->number[OPTION_PREDICTOR], why));
    model->files.is_sealed = false;
    TRY(files_read(&model->files, NULL, given->operand, &file, why));
    TRY(condition_trace_read(&file, model->model.net.network.host_speed_bps,
                             training_of(model->model.jobs)->sync.worker_count, &model->memory, &noticed,
                             &trace, why));
    terminal_warn(&noticed);

    replay_result result;
    const worker_pool workers = options_workers(given);
    TRY(replay_run(model, &(predictor_workers){&workers, terminal_interrupted(), terminal_show_share}, &trace,
                   (uint64_t)given->number[OPTION_SEED], seed_count, &result, why));
    terminal_clear_progress();
    return is_given(given, OPTION_JSON) ? print_json(stdout, form_encode(&replay_form, &result), why)
                                        : print_replay(&result, why);
}

static status replay(const arguments *given, message *why)
{
    return with_predictor(given, replay_trace, why);
}

const command adapt_train_command = {
    .name = "adapt train",
    .operand = "SCENARIO",
    .summary = "learn how conditions move the best partition and credit",
    .description =
        "Simulates a ByteScheduler job under many bandwidths, compute speeds and worker counts, 4000 trials\n"
        "unless --trials says otherwise. It keeps them in the database, with a predictor fitted to them.",
    .options = TAKES(DB) | TAKES(TRIALS) | TAKES(SEED) | TAKES(JOBS) | TAKES(JSON),
    .run = train,
};

const command adapt_serve_command = {
    .name = "adapt serve",
    .summary = "answer a running job's statistics with a setting",
    .description =
        "Reads lines of JSON from standard input, such as\n"
        "  {\"bandwidth_gbps\": 40, \"compute_speed\": 1, \"workers\": 4, \"iteration_time_us\": 181000}\n"
        "and answers each with a line that gives the partition and credit to use. A bad line is reported and skipped.",
    .options = TAKES(DB) | TAKES(PREDICTOR),
    .run = serve,
};

const command adapt_replay_command = {
    .name = "adapt replay",
    .operand = "TRACE",
    .summary = "try adapting on a trace of changing conditions",
    .description =
        "TRACE is a CSV table with iterations, and any of bandwidth, compute_speed, workers and noise. The\n"
        "simulator plays the job, on 4 seeds unless --seeds says otherwise. Nothing is stored.",
    .options = TAKES(DB) | TAKES(PREDICTOR) | TAKES(SEED) | TAKES(SEEDS) | TAKES(JOBS) | TAKES(JSON),
    .help = {[OPTION_SEEDS] = "report the mean of seeds S to S+N-1 (default: 4)"},
    .run = replay,
};
