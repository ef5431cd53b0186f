#include "models/scenario/adapt_section.h"

#include "models/workloads/data_parallel/plan.h"

status section_adapt(const document_node *root, scenario *model, message *why)
{
    const document_node *section = document_find(root, "adapt");
    if (model->job_count > 1 || model->jobs[0].uses != FRAMEWORK_BYTESCHEDULER)
        return section ? BAD_NODE(section, why, "this needs one workload, with framework: bytescheduler")
                       : STATUS_OK;
    TRY(document_check_keys(
        section, KEYS("bandwidth", "compute_speed", "workers", "threshold", "change_cost", "horizon"), why));
    const double link_bps = model->net.network.host_speed_bps;
    const int most_workers = training_of(model->jobs)->sync.worker_count,
              least_workers = most_workers > 1 ? 2 : 1;
    interval bandwidth = {link_bps / 10, link_bps}, speed = {0.5, 2}, workers = {least_workers, most_workers};
    TRY(document_bounds(section, "bandwidth", UNIT_RATE, link_bps / 1000, link_bps, &bandwidth, why));
    TRY(document_bounds(section, "compute_speed", UNIT_NUMBER, 0.01, 100, &speed, why));
    TRY(document_bounds(section, "workers", UNIT_COUNT, least_workers, most_workers, &workers, why));

    adapting_plan *plan = &model->adapting;
    *plan = (adapting_plan){.low = {bandwidth.low, speed.low, (int)workers.low},
                            .high = {bandwidth.high, speed.high, (int)workers.high},
                            .threshold = 0.02,
                            .change_cost_s = 0.1,
                            .horizon = 200};
    TRY(document_quantity(section, "threshold", UNIT_FRACTION, 0, 0.9, &plan->threshold, why));
    TRY(document_quantity(section, "change_cost", UNIT_TIME, 0, 1e4, &plan->change_cost_s, why));
    return document_count(section, "horizon", 1, 1000000000, &plan->horizon, why);
}
