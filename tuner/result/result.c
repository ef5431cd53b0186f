#include "tuner/result/result.h"

#include "tuner/result/members.h"
#include "tuner/result/stragglers.h"
#include "tuner/samples/codec.h"

#include <math.h>

/* Hashing moves them from seed to seed, so they are those of the first. */
static json_t *encode_hot_links(const fabric *net, const evaluation *run)
{
    json_t *links = json_array();
    for (const hot_link *link = run->hot_links; link < run->hot_links + run->hot_link_count; link++)
        if (link->port >= 0 && link->port < net->network.port_count)
            append_item(&links, json_pack("{ss sf sf sf sf}", "link", fabric_link_name(net, link->port).text,
                                          "utilisation", link->utilisation, "mean_queue_bytes",
                                          link->mean_queue_bytes, "peak_queue_bytes", link->peak_queue_bytes,
                                          "pause_time_us", link->pause_time_us));
    return links;
}

/* The bandwidths of nccl-tests, in GB/s. */
static json_t *encode_collective(const job *work, double time_us)
{
    const double algbw = work->sweep.bytes / time_us / 1e3;
    return json_pack("{ss si so so so}", "name", work->sweep.name, "gpus", work->sweep.ranks, "size_bytes",
                     encode_number(work->sweep.bytes), "algbw", encode_number(algbw), "busbw",
                     encode_number(algbw * work->sweep.bus_factor));
}

json_t *encode_measured(const scenario *model, const sample *taken)
{
    json_t *object = json_pack("{so}", "settings", encode_settings(model, &taken->values));
    if (taken->stall) {
        put_members(&object, json_pack("{s{} so}", "metrics", "stall", encode_text(taken->stall)));
    } else {
        const metrics overall = sample_overall(model, taken);
        put_member(&object, "metrics", encode_metrics(&overall));
    }
    return object;
}

json_t *encode_sample(const scenario *model, const sample *taken)
{
    json_t *object = encode_measured(model, taken), *workloads = json_array();
    for (int j = 0; j < model->job_count && !taken->stall; j++) {
        const metrics mean = sample_mean(taken, j);
        const job *work = &model->jobs[j];
        json_t *workload = json_pack("{so sf so so}", "name", encode_text(work->name), "weight", work->weight,
                                     "metrics", encode_metrics(&mean), "hot_links",
                                     encode_hot_links(&model->net, sample_run(taken, j, 0)));
        if (together_of(work))
            put_member(&workload, "jobs", encode_members(model, taken, j));
        if (together_of(work) && model->job_count == 1)
            put_member(&object, "jobs", json_incref(json_object_get(workload, "jobs")));
        if (training_of(work))
            put_members(&workload, encode_stragglers(work, taken, j));
        if (work->sweep.name)
            put_member(&workload, "collective", encode_collective(work, mean.of[METRIC_ITERATION_TIME]));
        append_item(&workloads, workload);
    }
    put_member(&object, "workloads", workloads);
    return object;
}

json_t *encode_gain(search_estimate gain)
{
    return json_pack("{so so so}", "mean", encode_number(gain.mean), "low", encode_number(gain.low), "high",
                     encode_number(isfinite(gain.low) ? gain.high : NAN));
}

/* ---- Results of earlier releases ---- */

/* Takes `values` on to the recommended ones in this place, and returns the names of those that changed. */
static json_t *advance_place(const json_t *result, place_id where, json_t **values)
{
    const json_t *advised = json_object_get(json_object_get(result, "recommended"), "settings"), *name;
    json_t *changed = json_array();
    size_t i;
    json_array_foreach (json_object_get(result, "changed"), i, name) {
        setting_key key;
        message ignored;
        const char *text = json_string_value(name);
        if (!json_object_get(advised, text) || setting_parse_key(text, &key, &ignored) != STATUS_OK ||
            setting_place(key.id) != where)
            continue;
        append_item(&changed, json_string(text));
        put_member(values, text, json_incref(json_object_get(advised, text)));
    }
    return changed;
}

status result_add_steps(json_t *result, message *why)
{
    static const place_id order[] = {PLACE_SWITCHES, PLACE_NICS, PLACE_JOB};
    if (json_object_get(result, "steps"))
        return STATUS_OK;
    json_t *steps = json_array(), *values = json_object();
    put_members(&values, json_copy(json_object_get(json_object_get(result, "current"), "settings")));
    for (const place_id *where = order; where < order + COUNT_OF(order); where++) {
        json_t *changed = advance_place(result, *where, &values);
        if (changed && json_array_size(changed) == 0)
            json_decref(changed);
        else
            append_item(&steps,
                        json_pack("{ss so sn sn s{} so}", "where", place_names[*where], "changed", changed,
                                  "gain", "within_limits", "metrics", "settings", json_copy(values)));
    }
    json_decref(values);
    return json_object_set_new(result, "steps", steps) == 0
               ? STATUS_OK
               : BAD_INPUT(why, "the database holds a damaged result");
}
