#include "models/scenario/workload/traffic_section.h"

#include "models/readers/flows/flow_sizes.h"
#include "models/scenario/workload/job_keys.h"
#include "models/workloads/together/checkpoint.h"

enum { DEFAULT_FLOW_COUNT = 10000 };

status section_background(const document_node *section, const loader *load, job *work, message *why)
{
    const document_node *name = document_find(section, "background");
    background_plan plan = {.flow_count = DEFAULT_FLOW_COUNT};
    reading found = {.noticed.memory = load->memory};
    text_file file;
    const file_format *format;
    TRY(document_require(section, KEYS("load"), why));
    TRY(document_quantity(section, "load", UNIT_FRACTION, 0.001, 0.95, &plan.load, why));
    TRY(document_count(section, "flow_count", 100, 10000000, &plan.flow_count, why));
    TRY(section_open_file(name, load, ROLE_BIT(ROLE_SIZES), &flow_sizes_format, &file, &format, why));
    TRY(flow_sizes_read(&file, &found, &plan.sizes, why));
    return document_blame(background_compile(&plan, load->net, load->memory, work, why), section, why);
}

status section_checkpoint(const document_node *section, const loader *load, job *work, message *why)
{
    double bytes = 0, period_s = 0;
    if (!work->writers)
        return BAD_NODE(section, why,
                        "a checkpoint is a member of 'together', beside the job that writes it");
    TRY(document_quantity(section, "checkpoint", UNIT_BYTES, 1, 1e15, &bytes, why));
    TRY(document_quantity(section, "every", UNIT_TIME, 1e-6, LATEST_START_S, &period_s, why));
    return document_blame(checkpoint_compile(work->writers, bytes, period_s, load->memory, work, why),
                          section, why);
}
