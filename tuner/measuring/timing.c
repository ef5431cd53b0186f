#include "tuner/measuring/timing.h"

#include "models/readers/benchmarks/nccl_log.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The first steps compile kernels and open connections. */
static const double WARM_UP_SHARE = 0.2;

static const double LONGEST_TIME_S = 1e7;

/* ---- Training steps ---- */

typedef struct {
    const char *form;
    const char *step_label, *figure_label;
    bool is_rate; /* tokens a second, as a whole number with commas; else milliseconds */
} step_format;

static const step_format step_formats[] = {
    {"Megatron's time per iteration", "iteration ", "elapsed time per iteration (ms):", false},
    {"torchtitan's time per token", "step:", "tps:", true}};

typedef struct {
    double step, time_s;
} step_time;

typedef LIST_OF(step_time) step_times;

/* What follows the label and its spaces, or NULL. The label must begin a word. */
static const char *after_label(const line_cursor *line, const char *label)
{
    const char *end = line->start + line->length;
    for (const char *at = line->start; (at = memmem(at, (size_t)(end - at), label, strlen(label))) != NULL;
         at++)
        if (at == line->start || (!isalnum((unsigned char)at[-1]) && at[-1] != '_'))
            return at + strlen(label) + strspn(at + strlen(label), " \t");
    return NULL;
}

/* NaN unless it is a whole word, with commas only between thousands. */
static double figure_at(const char *text, bool may_have_commas)
{
    char digits[32];
    size_t length = 0;
    for (; length < sizeof digits - 1; text++) {
        if (isdigit((unsigned char)*text) || *text == '.')
            digits[length++] = *text;
        else if (!may_have_commas || *text != ',' || strspn(text + 1, "0123456789") != 3)
            break;
    }
    digits[length] = '\0';
    char *end;
    const double figure = strtod(digits, &end);
    return length > 0 && !*end && strchr(" \t\n|", *text) ? figure : NAN;
}

static status read_steps(const text_file *file, const step_format *format, arena *memory, step_times *steps,
                         message *why)
{
    for (line_cursor line = lines_of(file); lines_next(&line);) {
        const char *figure = after_label(&line, format->figure_label),
                   *step = after_label(&line, format->step_label);
        if (!figure || !step || !isdigit((unsigned char)*step))
            continue;
        const double number = figure_at(figure, format->is_rate);
        if (!(number > 0))
            return FAIL(STATUS_FAILED, why, "printed '%s %.*s' on line %d; expected a number above 0",
                        format->figure_label, (int)lesser((double)strcspn(figure, " \t\n"), 40), figure,
                        line.number);
        if (!LIST_PUSH(memory, steps,
                       (step_time){strtod(step, NULL), format->is_rate ? 1 / number : number / 1e3}))
            return OUT_OF_MEMORY(why);
    }
    return STATUS_OK;
}

/* Every rank may print each step, in any order, so the warm-up goes by the steps' numbers. */
static void average_steps(const step_times *steps, const step_format *format, timing *found)
{
    interval numbers = {INFINITY, -INFINITY};
    double total_s = 0, count = 0;
    for (const step_time *each = steps->items; each < LIST_END(steps); each++)
        numbers = (interval){lesser(numbers.low, each->step), greater(numbers.high, each->step)};
    const bool is_lone = numbers.low == numbers.high;
    for (const step_time *each = steps->items; each < LIST_END(steps); each++)
        if (is_lone || each->step > numbers.low + WARM_UP_SHARE * (numbers.high - numbers.low)) {
            total_s += each->time_s;
            count++;
        }
    found->time_s = total_s / count;
    text_format(found->form, sizeof found->form, "%s%s", format->form,
                is_lone ? ", of a lone step with any start-up in it" : "");
}

/* ---- nccl-tests ---- */

/* A study weighs all sizes alike, so this is their geometric mean. The form names the sizes, so that a table
 * that lost a row is not compared with a whole one. */
static status read_table(const text_file *file, arena *memory, timing *found, message *why)
{
    reading read = {.noticed.memory = memory};
    nccl_runs runs;
    double logs = 0, bytes = 0, count = 0;
    if (nccl_log_read(file, &read, &runs, why) != STATUS_OK) {
        message_prepend(why, "printed a table that cannot be read: ");
        return STATUS_FAILED;
    }
    for (const nccl_log *run = runs.items; run < LIST_END(&runs); run++)
        for (const nccl_row *row = run->rows.items; row < LIST_END(&run->rows); row++)
            if (row->bytes > 0 && row->time_us > 0) {
                logs += log(row->time_us);
                bytes += row->bytes;
                count++;
            }
    found->time_s = exp(logs / count) / 1e6;
    text_format(found->form, sizeof found->form, "nccl-tests' mean time over %.0f row%s of %s in all", count,
                count == 1 ? "" : "s", units_exact(bytes, UNIT_BYTES).text);
    return memory->exhausted ? OUT_OF_MEMORY(why) : STATUS_OK;
}

/* ---- Any form ---- */

/* These leave the form empty if the text has none. */

static status read_log(const text_file *file, arena *memory, timing *found, message *why)
{
    for (const step_format *format = step_formats; format < step_formats + COUNT_OF(step_formats); format++) {
        step_times steps = {0};
        TRY(read_steps(file, format, memory, &steps, why));
        if (steps.count > 0) {
            average_steps(&steps, format, found);
            return STATUS_OK;
        }
    }
    return nccl_log_format.recognises(file) ? read_table(file, memory, found, why) : STATUS_OK;
}

static status read_last_line(const text_file *file, timing *found, message *why)
{
    const message line = shell_last_line(file->text);
    if (units_parse(line.text, UNIT_TIME, &found->time_s, why) != STATUS_OK)
        return STATUS_OK;
    if (!(found->time_s > 0 && found->time_s < LONGEST_TIME_S))
        return FAIL(STATUS_FAILED, why, "ended with '%s'; expected a time above 0 and under 100 days",
                    line.text);
    text_format(found->form, sizeof found->form, "the time on the last line");
    return STATUS_OK;
}

static status as_text(file_set *files, const char *name, const char *bytes, text_file *file, message *why)
{
    *file = (text_file){.path = name, .text = ""};
    if (!*bytes)
        return STATUS_OK;
    TRY(files_add(files, name, bytes, strlen(bytes), why));
    if (files_read(files, NULL, name, file, why) == STATUS_OK)
        return STATUS_OK;
    message_prepend(why, "printed something that cannot be read: ");
    return STATUS_FAILED;
}

static status read_output(shell_output output, file_set *files, timing *found, message *why)
{
    text_file out, err;
    TRY(as_text(files, "its output", output.out, &out, why));
    TRY(read_last_line(&out, found, why));
    if (!*found->form)
        TRY(read_log(&out, &files->memory, found, why));
    if (*found->form)
        return STATUS_OK;
    TRY(as_text(files, "its standard error", output.err, &err, why));
    TRY(read_log(&err, &files->memory, found, why));
    if (*found->form)
        return STATUS_OK;
    const message last = shell_last_line(out.text);
    message_set(why, *last.text ? "ended with '%s'" : "printed nothing%s", last.text);
    message_append(
        why, "; expected nccl-tests' table, Megatron's or torchtitan's step lines, or a last line that is "
             "a time with its unit, such as 812.4ms");
    return STATUS_FAILED;
}

status timing_read(shell_output output, timing *found, message *why)
{
    file_set files = {.is_sealed = true};
    *found = (timing){0};
    const status code = read_output(output, &files, found, why);
    files_release(&files);
    return code;
}
