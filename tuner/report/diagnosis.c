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

/* ---- JSON ---- */

static json_t *encode_symptom(symptom_kind kind, const symptom *found)
{
    json_t *places = json_array();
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
        append_item(&places,
                    json_pack("{so so so so}", "name", encode_text(seen->place.text), "peer",
                              seen->peer ? encode_text(seen->peer) : json_null(), "value",
                              encode_number(seen->value), "paused_share", encode_number(seen->paused_share)));
    }
    if (found->place_count > NAMED_PLACES)
        message_append(&text, " and %d more", found->place_count - NAMED_PLACES);
    message_append(&text, ".");
    return json_pack("{ss sb si so so ss}", "kind", symptom_words[kind].kind, "tuning_can_help",
                     tuning_helps_with(kind), "place_count", found->place_count, "places", places, "text",
                     encode_text(text.text), "advice", symptom_words[kind].advice);
}

static json_t *encode_counts(const counts *counted)
{
    json_t *object = json_object();
    for (int id = 0; id < COUNTER_COUNT; id++)
        put_member(&object, counter_table[id].name, encode_number(counted->of[id]));
    return object;
}

static const char *likely_cause(const model_row *row)
{
    const bool is_low = row->fit == MODEL_TOO_LOW;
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

static json_t *encode_row(const model_row *row)
{
    static const char *const fit_names[] = {"agrees", "too-low", "too-high"};
    static const char *const scopes[] = {"switches", "nics", "leaves", "spines", "cores"};
    return json_pack("{ss ss ss so so sb ss so ss}", "at", scopes[row->tier + 1], "counter",
                     counter_table[row->id].name, "per",
                     row->id == COUNTER_SENT_BYTES ? "port-second" : "gigabyte", "measured",
                     encode_number(row->measured), "simulated", encode_number(row->simulated),
                     "assumes_traffic", row->assumes_traffic, "fit", fit_names[row->fit], "worst",
                     *row->worst.text ? encode_text(row->worst.text) : json_null(), "advice",
                     row->fit == MODEL_AGREES ? "" : likely_cause(row));
}

static json_t *encode_check(const model_check *check)
{
    json_t *rows = json_array();
    bool agrees = true;
    for (const model_row *row = check->rows.items; row < LIST_END(&check->rows); row++) {
        append_item(&rows, encode_row(row));
        agrees &= row->fit == MODEL_AGREES;
    }
    return json_pack("{so ss si so so}", "workload", encode_text(check->job_name), "engine",
                     sim_engine_name(check->engine), "named_devices", check->named_count, "agrees",
                     check->rows.count > 0 ? json_boolean(agrees) : json_null(), "rows", rows);
}

json_t *diagnosis_encode(const fabric_changes *changes, const assessment *found, const model_check *check,
                         const warnings *noticed)
{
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
                     encode_counts(&changes->at_switches), "model", check ? encode_check(check) : json_null(),
                     "notes", notes);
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

static status print_counts(const json_t *reply, message *why)
{
    const json_t *counted = json_object_get(reply, "counted");
    const double hosts = number_member(reply, "hosts"), switches = number_member(reply, "switches"),
                 seconds = number_member(reply, "interval_s");
    text_table table = {.left_columns = 1};
    TABLE_ADD(&table, "");
    TABLE_ADD(&table,
              cell_of("Queue %.0f%s%s", number_member(reply, "queue"), isnan(seconds) ? "" : ", in ",
                      isnan(seconds) ? "" : units_rounded(seconds, UNIT_TIME).text)
                  .text,
              cell_of("%.0f host%s", hosts, hosts == 1 ? "" : "s").text,
              cell_of("%.0f switch%s", switches, switches == 1 ? "" : "es").text);
    for (const counter_info *each = counter_table; each < counter_table + COUNTER_COUNT; each++) {
        const double at_nics = number_member(json_object_get(counted, "nics"), each->name),
                     at_switches = number_member(json_object_get(counted, "switches"), each->name);
        if (!isnan(at_nics) || !isnan(at_switches))
            TABLE_ADD(&table, label_of(each->name).text, amount_text(each->name, at_nics).text,
                      amount_text(each->name, at_switches).text);
    }
    return table_print(&table, why);
}

static cell row_value(const json_t *row, const char *side)
{
    const double value = number_member(row, side);
    return strcmp(text_member(row, "per"), "gigabyte") == 0
               ? amount_text(text_member(row, "counter"), value)
               : cell_of("%s", units_rounded(8 * value, UNIT_RATE).text);
}

static cell row_label(const json_t *row)
{
    const char *at = text_member(row, "at");
    return cell_of("%s at %s",
                   strcmp(text_member(row, "per"), "gigabyte") == 0
                       ? label_of(text_member(row, "counter")).text
                       : "a port's mean rate",
                   strcmp(at, "nics") == 0 ? "NICs" : at);
}

static status print_model(const json_t *model, message *why)
{
    const json_t *rows = json_object_get(model, "rows"), *row;
    size_t i;
    bool assumes_traffic = false;
    putchar('\n');
    if (json_array_size(rows) == 0) {
        print_paragraph(
            "",
            "Nothing can be set beside the simulation: that takes traffic between the snapshots, and its counters or the snapshots' times.");
        return STATUS_OK;
    }
    message text;
    message_set(&text, "The model %s. The %s engine simulated it, and counts are for each GB sent.",
                json_is_true(json_object_get(model, "agrees"))
                    ? cell_of("agrees with the counters, within a factor of %g", MODEL_OFF_FACTOR).text
                    : "is off",
                text_member(model, "engine"));
    if (number_member(model, "named_devices") == 0)
        message_append(&text,
                       " The scenario names none of these devices, so they are set against all of its own.");
    print_paragraph("", text.text);
    text_table table = {.left_columns = 1 | 1 << 3};
    TABLE_ADD(&table, "");
    TABLE_ADD(&table, "", "measured", "simulated");
    json_array_foreach (rows, i, row) {
        const char *fit = text_member(row, "fit");
        TABLE_ADD(&table, row_label(row).text, row_value(row, "measured").text,
                  row_value(row, "simulated").text,
                  strcmp(fit, "agrees") == 0    ? NULL
                  : strcmp(fit, "too-low") == 0 ? "too low"
                                                : "too high");
        assumes_traffic |= json_is_true(json_object_get(row, "assumes_traffic"));
    }
    TRY(table_print(&table, why));
    const char *lead = "\n";
    json_array_foreach (rows, i, row) {
        bool is_said = !*text_member(row, "advice");
        for (size_t earlier = 0; earlier < i; earlier++)
            is_said |=
                strcmp(text_member(json_array_get(rows, earlier), "advice"), text_member(row, "advice")) == 0;
        if (is_said)
            continue;
        message_set(&text, "It is off in %s%s%s. %s", row_label(row).text,
                    *text_member(row, "worst") ? ", most of all at " : "", text_member(row, "worst"),
                    text_member(row, "advice"));
        printf("%s", lead);
        lead = "";
        print_paragraph("- ", text.text);
    }
    if (assumes_traffic) {
        printf("%s", lead);
        print_paragraph(
            "- ",
            "Where no counter gives the traffic, the job is taken to have run all the time, at the simulated rate.");
    }
    return STATUS_OK;
}

status diagnosis_print(const json_t *reply, message *why)
{
    const json_t *each;
    size_t i;
    print_paragraph("", text_member(reply, "text"));
    json_array_foreach (json_object_get(reply, "findings"), i, each) {
        putchar('\n');
        print_paragraph(cell_of("%zu. ", i + 1).text, text_member(each, "text"));
        print_paragraph(i < 9 ? "   " : "    ", text_member(each, "advice"));
    }
    TRY(print_counts(reply, why));
    if (json_is_object(json_object_get(reply, "model")))
        TRY(print_model(json_object_get(reply, "model"), why));
    json_array_foreach (json_object_get(reply, "unjudged"), i, each) {
        printf("%s", i == 0 ? "\nNot judged, for want of counters\n" : "");
        print_paragraph("- ", text_member(each, "text"));
    }
    json_array_foreach (json_object_get(reply, "notes"), i, each) {
        printf("%s", i == 0 ? "\nNotes\n" : "");
        print_paragraph("- ", text_member(each, "text"));
    }
    return STATUS_OK;
}
