#include "tuner/report/diagnosis.h"

#include "tuner/text/layout.h"

#include <string.h>

/* ---- Words ---- */

typedef enum { AS_COUNT, AS_TIMES, AS_SHARE } value_style;

static const struct {
    const char *kind, *what, *unit;
    value_style style;
    const char *advice;
} symptom_words[SYMPTOM_COUNT] = {
    [SYMPTOM_DROPS] =
        {"drops", "Packets were dropped on the lossless queue", "packets", AS_COUNT,
         "Check that PFC is on for this priority at both ends, that the headroom fits the cable, and that the packets are ECN-capable."},
    [SYMPTOM_PORT_DROPS] = {"port-drops", "Ports dropped packets, on a queue that is not known", "packets",
                            AS_COUNT, "Add the queue counters to see whether they were RoCE's."},
    [SYMPTOM_LINK_ERRORS] = {"link-errors", "Frames arrived damaged", "frames", AS_COUNT,
                             "Check the cable and its transceivers."},
    [SYMPTOM_RETRANSMISSIONS] =
        {"retransmissions", "NICs saw packets out of order, or timed out", "times", AS_COUNT,
         "Packets are lost or reordered on the way. Look for drops and link errors, and for spraying that the NICs are not set up for."},
    [SYMPTOM_MARKS_WITHOUT_CNPS] =
        {"marks-without-cnps", "Packets were marked, and no CNP answered them", "marks", AS_COUNT,
         "Senders never hear of congestion, so no threshold has any effect. Turn ECN on for this priority at the receiving NICs (ecn/roce_np/enable)."},
    [SYMPTOM_CNPS_IGNORED] = {"cnps-ignored", "Senders ignored CNPs", "CNPs", AS_COUNT,
                              "Turn ECN on for this priority at those NICs (ecn/roce_rp/enable)."},
    [SYMPTOM_CNPS_LOST] =
        {"cnps-lost", "CNPs were sent, and next to none arrived", "CNPs", AS_COUNT,
         "Unless the senders are missing from the snapshots, check the CNPs' DSCP and the queue that switches give it."},
    [SYMPTOM_CNPS_WITHOUT_MARKS] =
        {"cnps-without-marks", "CNPs flowed without marks to cause them", "CNPs", AS_COUNT,
         "Senders are slowed by something other than the switches' thresholds. NICs also send CNPs after loss or reordering (roce_slow_restart_cnps). Or the marks are made by a switch that is not in the snapshots, or are not counted."},
    [SYMPTOM_PAUSING_HOST] =
        {"pausing-host", "A host pauses its switch", "frames", AS_COUNT,
         "It cannot take what arrives, and its pause spreads to other traffic. Check its PCIe link, IOMMU and ACS, and its memory. If such a port faces a switch, add that switch's counters."},
    [SYMPTOM_HOST_MARKS] = {"host-marks", "A NIC marks packets because its own host is behind", "marks",
                            AS_COUNT, "Check the host's PCIe link, IOMMU and ACS, and its memory."},
    [SYMPTOM_SLOW_HOST] = {"slow-host", "A NIC sent much less than its peers, which are alike", "less",
                           AS_SHARE,
                           "If it has the same work, check its link's speed, its PCIe link and its GPU."},
    [SYMPTOM_PAUSE_WITHOUT_MARKS] =
        {"pause-without-marks", "Switches pause without marking first", "frames", AS_COUNT,
         "ECN is off on this queue, or its thresholds lie above PFC's. Turn it on, and tune kmin and kmax."},
    [SYMPTOM_PAUSE] = {"pause", "Switches pause their neighbours often", "frames", AS_COUNT,
                       "Senders slow down too late or too little. Tune the ECN thresholds and DCQCN."},
    [SYMPTOM_UNEVEN_UPLINKS] =
        {"uneven-uplinks", "Uplinks are unevenly loaded", "times its switch's mean", AS_TIMES,
         "Flows collide on some of them. Tune the job's queue pairs, or the balancing."},
    [SYMPTOM_HEAVY_MARKING] =
        {"heavy-marking", "Many packets are marked", "marks", AS_COUNT,
         "Queues stand above kmin, so the thresholds and DCQCN decide how fast the job sends. Tune both."},
};

static const char *const gap_words[GAP_COUNT][2] = {
    [GAP_DROPS] = {"drops", "Drops in switches: add their queue counters."},
    [GAP_MARKS] = {"marks", "Marks: add the NICs' hw_counters, or the switches' ECN counters."},
    [GAP_CNPS] = {"cnps", "Whether CNPs answer marks: add the NICs' hw_counters, or rdma statistic."},
    [GAP_PAUSE] =
        {"pause",
         "Pause: add ethtool -S, or the switches' PFC counters. A NIC has them only where PFC is on."},
    [GAP_TRAFFIC] =
        {"traffic",
         "Whether the fabric was busy, and the share of packets marked: add ethtool -S, or the switches' queue counters."},
    [GAP_HOSTS] = {"hosts", "Whether a host is slow: that takes the traffic of four busy NICs or more."},
    [GAP_UPLINKS] =
        {"uplinks",
         "Whether uplinks are even: that takes the leaves' traffic, and their cabling from --scenario or from LLDP tables in a snapshot's folder."},
    [GAP_TIME] = {"time",
                  "Rates, and the share of time paused: begin each snapshot with the output of 'date +%s'."},
};

static const char *const health_names[] = {[HEALTH_GOOD] = "healthy",
                                           [HEALTH_TUNABLE] = "tunable",
                                           [HEALTH_FAULTY] = "faulty",
                                           [HEALTH_IDLE] = "idle",
                                           [HEALTH_UNKNOWN] = "unknown"};

static message verdict_text(const fabric_changes *changes, const assessment *found)
{
    static const char *const texts[] = {
        [HEALTH_GOOD] =
            "The fabric is healthy: these counters show no congestion problem for tuning to help with.",
        [HEALTH_TUNABLE] = "The fabric has congestion that tuning can help with.",
        [HEALTH_FAULTY] = "The fabric has a fault that tuning cannot mend.",
        [HEALTH_IDLE] =
            "Next to no RoCE traffic was counted, so there is nothing to judge. Take the snapshots while a job runs.",
        [HEALTH_UNKNOWN] =
            "The snapshots have no counter of marks, CNPs or pause, so congestion cannot be judged."};
    message text;
    message_set(&text, "%s", texts[found->verdict]);
    if (found->verdict == HEALTH_FAULTY && found->tuning_can_help)
        message_append(
            &text, " Mend it first, since it may cause the congestion that also shows. Then measure again.");
    if (changes->busiest_queue >= 0)
        message_append(&text,
                       " Queue %d carried the traffic, and not queue %d; if that is RoCE's, give --queue %d.",
                       changes->busiest_queue, changes->queue, changes->busiest_queue);
    return text;
}

static cell count_text(double count)
{
    return isnan(count)  ? cell_of("-")
           : count < 1e6 ? cell_of("%.*f", count > 0 && count < 10 && count != round(count), count)
           : count < 1e9 ? cell_of("%.3g million", count / 1e6)
                         : cell_of("%.4g billion", count / 1e9);
}

static message symptom_text(symptom_kind kind, const symptom *found)
{
    message text;
    message_set(&text, "%s:", symptom_words[kind].what);
    for (int i = 0; i < found->place_count && i < NAMED_PLACES; i++) {
        const sighting *seen = &found->worst[i];
        const value_style style = symptom_words[kind].style;
        const cell value = style == AS_COUNT   ? count_text(seen->value)
                           : style == AS_TIMES ? cell_of("%.2f", seen->value)
                                               : cell_of("%.0f%%", 100 * seen->value);
        message_append(&text, "%s %.60s%s%.40s (%s %s", i > 0 ? "," : "", seen->place.text,
                       seen->peer ? " facing " : "", seen->peer ? seen->peer : "", value.text,
                       symptom_words[kind].unit);
        message_append(
            &text, "%s)",
            isnan(seen->paused_share) ? "" : cell_of(", %.1f%% of the time", 100 * seen->paused_share).text);
    }
    if (found->place_count > NAMED_PLACES)
        message_append(&text, " and %d more", found->place_count - NAMED_PLACES);
    message_append(&text, ".");
    return text;
}

/* "" if it agrees. */
static const char *likely_cause(const model_row *row)
{
    const bool is_low = row->fit == MODEL_TOO_LOW;
    if (row->fit == MODEL_AGREES)
        return "";
    switch (row->id) {
    case COUNTER_SENT_BYTES:
        return is_low
                   ? "The job sends more than the scenario's, or others share the fabric."
                   : "The job was idle for a part of the time, or computes for longer than the scenario's.";
    case COUNTER_MARKED_PACKETS:
    case COUNTER_MARKED_ARRIVALS:
        return is_low
                   ? "The real thresholds may be lower, or the scenario lacks some traffic, a slow link or the job's placement."
                   : "The real thresholds may be higher, or the real fabric spreads its flows better.";
    case COUNTER_CNPS_SENT:
    case COUNTER_CNPS_HANDLED:
        return "If the marks agree, check min_time_between_cnps and the job's queue pairs.";
    default:
        return is_low
                   ? "The real buffer or dynamic_th may be smaller, or a host pauses, which the model does not have."
                   : "The real buffer or dynamic_th may be larger, or the real senders slow down sooner.";
    }
}

/* By a row's tier, from -1. */
static const char *const scopes[] = {"switches", "nics", "leaves", "spines", "cores"};

static bool model_agrees(const model_check *check)
{
    for (const model_row *row = check->rows.items; row < LIST_END(&check->rows); row++)
        if (row->fit != MODEL_AGREES)
            return false;
    return true;
}

/* ---- JSON ---- */

static json_t *encode_symptom(symptom_kind kind, const symptom *found)
{
    json_t *places = json_array();
    for (const sighting *seen = found->worst;
         seen < found->worst + (int)lesser(found->place_count, NAMED_PLACES); seen++)
        append_item(&places,
                    json_pack("{so so so so}", "name", encode_text(seen->place.text), "peer",
                              seen->peer ? encode_text(seen->peer) : json_null(), "value",
                              encode_number(seen->value), "paused_share", encode_number(seen->paused_share)));
    return json_pack("{ss sb si so so ss}", "kind", symptom_words[kind].kind, "tuning_can_help",
                     tuning_helps_with(kind), "place_count", found->place_count, "places", places, "text",
                     encode_text(symptom_text(kind, found).text), "advice", symptom_words[kind].advice);
}

static json_t *encode_counts(const counts *counted)
{
    json_t *object = json_object();
    for (int id = 0; id < COUNTER_COUNT; id++)
        put_member(&object, counter_table[id].name, encode_number(counted->of[id]));
    return object;
}

static json_t *encode_row(const model_row *row)
{
    static const char *const fit_names[] = {"agrees", "too-low", "too-high"};
    return json_pack(
        "{ss ss ss so so sb ss so ss}", "at", scopes[row->tier + 1], "counter", counter_table[row->id].name,
        "per", row->id == COUNTER_SENT_BYTES ? "port-second" : "gigabyte", "measured",
        encode_number(row->measured), "simulated", encode_number(row->simulated), "assumes_traffic",
        row->assumes_traffic, "fit", fit_names[row->fit], "worst",
        *row->worst.text ? encode_text(row->worst.text) : json_null(), "advice", likely_cause(row));
}

static json_t *encode_check(const model_check *check)
{
    json_t *rows = json_array();
    for (const model_row *row = check->rows.items; row < LIST_END(&check->rows); row++)
        append_item(&rows, encode_row(row));
    return json_pack("{so ss si so so}", "workload", encode_text(check->job_name), "engine",
                     sim_engine_name(check->engine), "named_devices", check->named_count, "agrees",
                     check->rows.count > 0 ? json_boolean(model_agrees(check)) : json_null(), "rows", rows);
}

json_t *diagnosis_encode(const diagnosis *made)
{
    const fabric_changes *changes = made->changes;
    const assessment *found = made->found;
    const warnings *noticed = made->noticed;
    json_t *findings = json_array(), *gaps = json_array(), *notes = json_array();
    for (symptom_kind kind = 0; kind < SYMPTOM_COUNT; kind++)
        if (found->symptoms[kind].place_count > 0)
            append_item(&findings, encode_symptom(kind, &found->symptoms[kind]));
    for (gap_kind gap = 0; gap < GAP_COUNT; gap++)
        if (found->has_gap[gap])
            append_item(&gaps, json_pack("{ss ss}", "kind", gap_words[gap][0], "text", gap_words[gap][1]));
    for (int i = 0; i < noticed->notes.count; i++)
        append_item(&notes, json_pack("{so}", "text", encode_text(noticed->notes.items[i].text)));
    return json_pack("{ss sb so so so si si si so si si s{so so} so so}", "verdict",
                     health_names[found->verdict], "tuning_can_help", found->tuning_can_help, "text",
                     encode_text(verdict_text(changes, found).text), "findings", findings, "unjudged", gaps,
                     "hosts", changes->host_count, "switches", changes->devices.count - changes->host_count,
                     "queue", changes->queue, "interval_s", encode_number(changes->seconds),
                     "wrapped_counters", changes->wrapped_count, "cleared_counters", changes->cleared_count,
                     "counted", "nics", encode_counts(&changes->at_nics), "switches",
                     encode_counts(&changes->at_switches), "model",
                     made->check ? encode_check(made->check) : json_null(), "notes", notes);
}

/* ---- Text ---- */

static cell label_of(const char *name)
{
    cell label = cell_of("%s", name);
    for (char *c = label.text; (c = strchr(c, '_')) != NULL;)
        *c = ' ';
    for (char *c = label.text; (c = strstr(c, "cnp")) != NULL;)
        for (int i = 0; i < 3; i++)
            c[i] = "CNP"[i];
    if (strstr(label.text, " us"))
        label = cell_of("time %.*s", (int)strcspn(name, "_"), name);
    return label;
}

static cell amount_text(const char *name, double value)
{
    if (isnan(value) || (!strstr(name, "_bytes") && !strstr(name, "_us")))
        return count_text(value);
    return cell_of("%s", strstr(name, "_us") ? units_rounded(value / 1e6, UNIT_TIME).text
                                             : units_rounded(value, UNIT_BYTES).text);
}

static status print_counts(FILE *stream, const fabric_changes *changes, message *why)
{
    const int hosts = changes->host_count, switches = changes->devices.count - hosts;
    const bool is_timed = isfinite(changes->seconds);
    text_table table = {.left_columns = 1};
    TABLE_ADD(&table,
              cell_of("Queue %d%s%s", changes->queue, is_timed ? ", in " : "",
                      is_timed ? units_rounded(changes->seconds, UNIT_TIME).text : "")
                  .text,
              cell_of("%d host%s", hosts, hosts == 1 ? "" : "s").text,
              cell_of("%d switch%s", switches, switches == 1 ? "" : "es").text);
    for (int id = 0; id < COUNTER_COUNT; id++) {
        const char *name = counter_table[id].name;
        const double at_nics = changes->at_nics.of[id], at_switches = changes->at_switches.of[id];
        if (!isnan(at_nics) || !isnan(at_switches))
            TABLE_ADD(&table, label_of(name).text, amount_text(name, at_nics).text,
                      amount_text(name, at_switches).text);
    }
    return table_print_apart(stream, &table, why);
}

static cell row_value(const model_row *row, double value)
{
    return row->id == COUNTER_SENT_BYTES ? cell_of("%s", units_rounded(8 * value, UNIT_RATE).text)
                                         : amount_text(counter_table[row->id].name, value);
}

static cell row_label(const model_row *row)
{
    return cell_of("%s at %s",
                   row->id == COUNTER_SENT_BYTES ? "a port's mean rate"
                                                 : label_of(counter_table[row->id].name).text,
                   row->tier == 0 ? "NICs" : scopes[row->tier + 1]);
}

/* Each likely cause once. */
static void print_misfits(FILE *stream, const model_check *check)
{
    const char *lead = "\n";
    bool assumes_traffic = false;
    for (const model_row *row = check->rows.items; row < LIST_END(&check->rows); row++) {
        bool is_said = row->fit == MODEL_AGREES;
        assumes_traffic |= row->assumes_traffic;
        for (const model_row *earlier = check->rows.items; earlier < row; earlier++)
            is_said |= strcmp(likely_cause(earlier), likely_cause(row)) == 0;
        if (is_said)
            continue;
        message text;
        message_set(&text, "It is off in %s%s%s. %s", row_label(row).text,
                    *row->worst.text ? ", most of all at " : "", row->worst.text, likely_cause(row));
        print_to(stream, "%s", lead);
        lead = "";
        print_paragraph(stream, "- ", text.text);
    }
    if (assumes_traffic) {
        print_to(stream, "%s", lead);
        print_paragraph(
            stream, "- ",
            "Where no counter gives the traffic, the job is taken to have run all the time, at the simulated rate.");
    }
}

static status print_model(FILE *stream, const model_check *check, message *why)
{
    print_line(stream, "");
    if (check->rows.count == 0) {
        print_paragraph(
            stream, "",
            "Nothing can be set beside the simulation: that takes traffic between the snapshots, and its counters or the snapshots' times.");
        return STATUS_OK;
    }
    message text;
    message_set(&text, "The model %s. The %s engine simulated it, and counts are for each GB sent.",
                model_agrees(check)
                    ? cell_of("agrees with the counters, within a factor of %g", MODEL_OFF_FACTOR).text
                    : "is off",
                sim_engine_name(check->engine));
    if (check->named_count == 0)
        message_append(&text,
                       " The scenario names none of these devices, so they are set against all of its own.");
    print_paragraph(stream, "", text.text);
    text_table table = {.left_columns = 1 | 1 << 3};
    TABLE_ADD(&table, "", "measured", "simulated");
    for (const model_row *row = check->rows.items; row < LIST_END(&check->rows); row++)
        TABLE_ADD(&table, row_label(row).text, row_value(row, row->measured).text,
                  row_value(row, row->simulated).text,
                  row->fit == MODEL_AGREES    ? NULL
                  : row->fit == MODEL_TOO_LOW ? "too low"
                                              : "too high");
    TRY(table_print_apart(stream, &table, why));
    print_misfits(stream, check);
    return STATUS_OK;
}

status diagnosis_print(FILE *stream, const diagnosis *made, message *why)
{
    const assessment *found = made->found;
    int symptom_count = 0, gap_count = 0;
    print_paragraph(stream, "", verdict_text(made->changes, found).text);
    for (symptom_kind kind = 0; kind < SYMPTOM_COUNT; kind++) {
        if (found->symptoms[kind].place_count == 0)
            continue;
        print_line(stream, "");
        print_paragraph(stream, cell_of("%d. ", ++symptom_count).text,
                        symptom_text(kind, &found->symptoms[kind]).text);
        print_paragraph(stream, symptom_count < 10 ? "   " : "    ", symptom_words[kind].advice);
    }
    TRY(print_counts(stream, made->changes, why));
    if (made->check)
        TRY(print_model(stream, made->check, why));
    for (gap_kind gap = 0; gap < GAP_COUNT; gap++)
        if (found->has_gap[gap]) {
            print_to(stream, "%s", gap_count++ == 0 ? "\nNot judged, for want of counters\n" : "");
            print_paragraph(stream, "- ", gap_words[gap][1]);
        }
    for (int i = 0; i < made->noticed->notes.count; i++) {
        print_to(stream, "%s", i == 0 ? "\nNotes\n" : "");
        print_paragraph(stream, "- ", made->noticed->notes.items[i].text);
    }
    return STATUS_OK;
}
