#include "tuner/calibration/outcome.h"

#include <math.h>
#include <string.h>

/* A row that is simulated no closer than this is not explained. */
static const double UNEXPLAINED_ERROR = 0.25;

/* Healthy hosts fill more of their links than this. */
static const double SUSPECT_EFFICIENCY = 0.5;

/* Under perftest they fill more than this. A link of twice their speed would show as just under a half. */
static const double SUSPECT_LINK_TEST = 0.7;

/* A latency is trusted on up to so many times the GPUs that it was fitted on. */
enum { FARTHEST_REACH = 4 };

static const struct {
    const char *key, *field;
    unit_kind unit;
    const char *needs;
} constant_table[CONSTANT_COUNT] = {
    {"network_latency", "network_latency_us", UNIT_TIME,
     "a run across servers, with sizes at which the bandwidth is still rising"},
    {"efficiency", "efficiency", UNIT_FRACTION, "a run across servers, or one of perftest"},
    {"channel_efficiency", "channel_efficiency", UNIT_FRACTION,
     "a run across servers, on several GPUs of each"},
    {"nvlink", "nvlink_bps", UNIT_RATE, "a run inside one server"},
};

/* What an earlier calibration set is kept. Anything else would override the scenario's own keys. */
static message calibration_block(const calibration *self)
{
    const double step_latency_s = self->bench.model->net.step_latency_s;
    message keys = {""}, block;
    if (step_latency_s >= 0)
        message_set(&keys, "step_latency: %s", units_exact(step_latency_s, UNIT_TIME).text);
    for (int c = 0; c < CONSTANT_COUNT; c++) {
        const ledger_entry *earlier =
            ledger_find(&self->bench.model->origins, "calibration", constant_table[c].key);
        if (self->is_fitted[c] || (earlier && strcmp(earlier->origin, "default") != 0))
            message_append(&keys, "%s%s: %s", *keys.text ? ", " : "", constant_table[c].key,
                           units_exact(self->constants[c], constant_table[c].unit).text);
    }
    message_set(&block, "calibration: {%s}", keys.text);
    return block;
}

static bool calibration_is_poor(const calibration *self)
{
    int balances[2] = {0}; /* of nccl-tests and of perftest, so that neither outvotes the other */
    for (const calibration_log *log = self->logs.items; log < LIST_END(&self->logs); log++)
        for (const calibration_row *row = log->rows.items; row < LIST_END(&log->rows); row++)
            balances[log->link_test != NULL] += row->use != ROW_FITTED                     ? 0
                                                : fabs(row_error(row)) > UNEXPLAINED_ERROR ? 1
                                                                                           : -1;
    return balances[0] > 0 || balances[1] > 0;
}

/* ---- Notes ---- */

typedef enum { EXPLAINED, COLLAPSE, SLOWER, FASTER, MISFIT_COUNT } misfit_kind;

static misfit_kind misfit_of(const calibration_row *row)
{
    if (row->use == ROW_SMALL || fabs(row_error(row)) <= UNEXPLAINED_ERROR)
        return EXPLAINED;
    return row_error(row) > 0 ? FASTER : row->use == ROW_COLLAPSED ? COLLAPSE : SLOWER;
}

static void note_misfit(const calibration_log *log, misfit_kind kind, note_taker *notes)
{
    static const char *const accounts[MISFIT_COUNT] = {
        [COLLAPSE] =
            "The bandwidth collapses there, which the model cannot explain, so they are left out of the fit. Look for packet loss, a PFC storm or a faulty link before tuning.",
        [SLOWER] = "The model cannot explain why the cluster is slower.",
        [FASTER] =
            "NCCL may have used another algorithm, or the links or GPUs are faster than the scenario says."};
    message text = {""};
    interval ratios = {INFINITY, 0};
    for (const calibration_row *row = log->rows.items; row < LIST_END(&log->rows); row++)
        if (misfit_of(row) == kind) {
            const double ratio = row->measured_us / row->simulated_us;
            ratios = (interval){lesser(ratios.low, ratio), greater(ratios.high, ratio)};
            message_append(&text, "%s%s", *text.text ? ", " : "", units_exact(row->bytes, UNIT_BYTES).text);
        }
    if (!*text.text)
        return;
    message_prepend(&text, "%s: some sizes took %s %.2g times as long as simulated. %s Sizes: ", log->path,
                    kind == FASTER ? "as little as" : "up to", kind == FASTER ? ratios.low : ratios.high,
                    log->link_test && kind != COLLAPSE
                        ? "Other runs or sizes of perftest show another efficiency."
                        : accounts[kind]);
    message_append(&text, ".");
    add_note(notes, kind == COLLAPSE ? "collapse" : "unexplained", &text);
}

static void note_constants(const calibration *self, note_taker *notes)
{
    message text;
    for (int c = 0; c < CONSTANT_COUNT; c++) {
        message_set(&text, "%s stays as the scenario has it; fitting it needs %s.", constant_table[c].key,
                    constant_table[c].needs);
        if (!self->is_fitted[c])
            add_note(notes, "not-fitted", &text);
    }
    const double efficiency = self->constants[CONSTANT_EFFICIENCY];
    if (!self->is_fitted[CONSTANT_EFFICIENCY])
        return;
    if (efficiency == 1 && (self->is_efficiency_measured || self->constants[CONSTANT_CHANNELS] == 1))
        add_note(
            notes, "at-bound",
            &(message){
                "The efficiency is at its bound of 100%. Check that the scenario has the cluster's link speed."});
    else if (self->is_efficiency_measured && efficiency < SUSPECT_LINK_TEST)
        add_note(
            notes, "low-efficiency",
            &(message){
                "perftest filled much less of its link than healthy hosts do. Check that the scenario has the cluster's link speed, and try more queue pairs."});
    else if (efficiency < SUSPECT_EFFICIENCY)
        add_note(
            notes, "low-efficiency",
            &(message){
                "Hosts fill less than half of their links. That is seldom a constant of the hosts: check that the scenario has the cluster's link speed, and its NICs."});
}

static void note_reach(const calibration *self, note_taker *notes)
{
    message text;
    int most_gpus = 0;
    for (const calibration_log *log = self->logs.items; log < LIST_END(&self->logs); log++) {
        most_gpus = (int)greater(most_gpus, log->link_test ? 0 : (double)log->run.gpus / log->run.groups);
        message_set(&text, "%s ran %s, so it tells nothing about the fabric.", log->path,
                    log->run.groups > 1 ? "in groups that each stay inside a server" : "inside one server");
        if (!log->crosses_fabric)
            add_note(notes, "nothing-about-fabric", &text);
    }
    const int gpu_count = fabric_gpu_count(&self->bench.model->net);
    message_set(
        &text,
        "network_latency includes the fixed costs of runs on at most %d GPUs, and a ring pays it at every server, so it may be too long for the scenario's %d. Add a log of a larger run.",
        most_gpus, gpu_count);
    if (self->is_fitted[CONSTANT_LATENCY] && gpu_count > FARTHEST_REACH * most_gpus)
        add_note(notes, "extrapolated", &text);
}

static note_list list_notes(const calibration *self)
{
    note_taker notes = {.memory = self->noticed.memory};
    for (const calibration_log *log = self->logs.items; log < LIST_END(&self->logs); log++)
        for (misfit_kind kind = COLLAPSE; kind < MISFIT_COUNT; kind++)
            note_misfit(log, kind, &notes);
    if (calibration_is_poor(self))
        add_note(
            &notes, "poor-fit",
            &(message){
                "Most sizes are not explained, so the scenario is not that of these logs. Do not use this fit."});
    note_reach(self, &notes);
    note_constants(self, &notes);
    for (const message *each = self->noticed.notes.items; each < LIST_END(&self->noticed.notes); each++)
        add_note(&notes, "reading", each);
    return notes.notes;
}

/* ---- Rows ---- */

const char *const row_use_names[] = {"fitted", "held-out", "small", "collapsed"};

bool is_unexplained(const calibration_row *row)
{
    return misfit_of(row) != EXPLAINED;
}

static json_t *encode_log(const calibration_log *log)
{
    json_t *rows = json_array();
    for (const calibration_row *row = log->rows.items; row < LIST_END(&log->rows); row++)
        append_item(&rows,
                    json_pack("{so sf sf sf ss sb}", "size_bytes", encode_number(row->bytes), "measured_us",
                              row->measured_us, "simulated_us", row->simulated_us, "error", row_error(row),
                              "use", row_use_names[row->use], "unexplained", is_unexplained(row)));
    if (log->link_test)
        return json_pack("{so ss so sf sb so}", "file", encode_text(log->path), "kind", "perftest", "test",
                         encode_text(log->link_test), "efficiency", log->efficiency, "crosses_fabric", true,
                         "rows", rows);
    return json_pack("{so ss ss si si si sb so}", "file", encode_text(log->path), "kind", "nccl-tests",
                     "collective", collective_names[log->run.kind], "gpus", log->run.gpus, "gpus_per_server",
                     log->run.gpus_per_server, "groups", log->run.groups, "crosses_fabric",
                     log->crosses_fabric, "rows", rows);
}

/* NaN if no row has this use. */
static double median_error(const calibration *self, row_use use)
{
    LIST_OF(double) errors = {0};
    for (const calibration_log *log = self->logs.items; log < LIST_END(&self->logs); log++)
        for (const calibration_row *row = log->rows.items; row < LIST_END(&log->rows); row++)
            if (row->use == use && !LIST_PUSH(self->noticed.memory, &errors, fabs(row_error(row))))
                return NAN;
    return errors.count == 0 ? NAN : median_of(errors.items, errors.count);
}

status calibration_conclude(const calibration *self, calibration_outcome *outcome, message *why)
{
    *outcome = (calibration_outcome){self,
                                     calibration_block(self),
                                     calibration_is_poor(self),
                                     median_error(self, ROW_FITTED),
                                     median_error(self, ROW_HELD_OUT),
                                     list_notes(self)};
    return self->noticed.memory->exhausted ? OUT_OF_MEMORY(why) : STATUS_OK;
}

json_t *encode_calibration(const calibration_outcome *outcome)
{
    const calibration *self = outcome->fit;
    json_t *constants = json_object(), *fitted = json_array(), *logs = json_array(), *notes = json_array();
    put_member(&constants, "step_latency_us",
               encode_number(1e6 * greater(self->bench.model->net.step_latency_s, 0)));
    for (int c = 0; c < CONSTANT_COUNT; c++) {
        put_member(&constants, constant_table[c].field,
                   encode_number(self->constants[c] * (constant_table[c].unit == UNIT_TIME ? 1e6 : 1)));
        if (self->is_fitted[c])
            append_item(&fitted, json_string(constant_table[c].key));
    }
    for (const calibration_log *log = self->logs.items; log < LIST_END(&self->logs); log++)
        append_item(&logs, encode_log(log));
    for (const note *each = outcome->notes.items; each < LIST_END(&outcome->notes); each++)
        append_item(&notes, form_encode(&note_form, each));
    return json_pack("{so so ss so so so so}", "calibration", constants, "fitted", fitted, "block",
                     outcome->block.text, "median_error", encode_number(outcome->median_error),
                     "held_out_median_error", encode_number(outcome->held_out_median_error), "notes", notes,
                     "logs", logs);
}
