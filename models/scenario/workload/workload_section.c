#include "models/scenario/workload/workload_section.h"

#include "models/scenario/workload/job_section.h"
#include "models/scenario/workload/together_section.h"

status section_workload(const document_node *section, const loader *load, job *work, int *count, message *why)
{
    *work = (job){.servers = load->net};
    *count = 1;
    return document_find(section, "together") || document_find(section, "background")
               ? section_together(section, load, work, why)
               : section_job(section, load, work, count, why);
}
