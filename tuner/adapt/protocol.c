#include "tuner/adapt/protocol.h"

#include "models/parsing/names.h"

enum { BANDWIDTH, COMPUTE_SPEED, WORKERS, TIME, PARTITION, CREDIT, FIELD_COUNT };
static const char *const fields[] = {"bandwidth_gbps", "compute_speed", "workers", "iteration_time_us",
                                     "partition",      "credit",        NULL};
static const interval allowed[FIELD_COUNT] = {{1e-3, 1e5}, {1e-3, 1e3}, {1, FABRIC_MAX_NODES},
                                              {1, 1e12},   {1, 1e13},   {1, 1e14}};

/* A job may send fields of its own, but one that looks like a slip for a missing one would be lost without a
 * word. */
static status read_fields(json_t *object, double *values, message *why)
{
    const char *name;
    json_t *value;
    int count = 0;
    json_object_foreach (object, name, value) {
        const int field = names_find(fields, name);
        const char *meant = field < 0 ? names_nearest(fields, name) : NULL;
        if (meant && !json_object_get(object, meant))
            return BAD_INPUT(why, "unknown field '%.80s'; did you mean '%s'?", name, meant);
        if (field < 0 || json_is_null(value))
            continue;
        values[field] = json_number_value(value);
        if (values[field] < allowed[field].low || values[field] > allowed[field].high ||
            (field == WORKERS && values[field] != round(values[field])))
            return BAD_INPUT(why, "%s: expected a %snumber from %g to %g", fields[field],
                             field == WORKERS ? "whole " : "", allowed[field].low, allowed[field].high);
        count++;
    }
    if (count == 0)
        return BAD_INPUT(
            why,
            "expected an object with some of bandwidth_gbps, compute_speed, workers and iteration_time_us");
    return (values[PARTITION] > 0) == (values[CREDIT] > 0)
               ? STATUS_OK
               : BAD_INPUT(why, "expected both partition and credit, or neither");
}

status protocol_read_report(const char *line, size_t length, job_report *heard, message *why)
{
    json_error_t error;
    json_t *object = json_loadb(line, length, JSON_DECODE_INT_AS_REAL, &error);
    if (!object)
        return BAD_INPUT(why, "not valid JSON: %s", error.text);
    double values[FIELD_COUNT] = {0};
    const status code = read_fields(object, values, why);
    json_decref(object);
    TRY(code);
    *heard = (job_report){{1e9 * values[BANDWIDTH], values[COMPUTE_SPEED], (int)values[WORKERS]},
                          {values[PARTITION], values[CREDIT]},
                          values[TIME]};
    return STATUS_OK;
}

json_t *protocol_encode_answer(int64_t line_number, const answer *given)
{
    static const char *const reasons[] = {[ADVICE_CHANGE] = "gain",
                                          [ADVICE_BEST_ALREADY] = "best-already",
                                          [ADVICE_UNDER_THRESHOLD] = "under-threshold",
                                          [ADVICE_NOT_REPAID] = "not-repaid",
                                          [ADVICE_SETTLING] = "settling"};
    return json_pack("{sI so so sb ss so so sb}", "line", (json_int_t)line_number, "partition",
                     encode_number(given->next.partition_bytes), "credit",
                     encode_number(given->next.credit_bytes), "change", given->reason == ADVICE_CHANGE,
                     "reason", reasons[given->reason], "predicted_time_us",
                     encode_number(round(given->predicted_us)), "predicted_gain",
                     encode_number(round(1e4 * given->gain) / 1e4), "extrapolated", given->is_extrapolated);
}
