#include "models/scenario/workload/job_keys.h"

#include "models/scenario/loader/loader.h"

#include <string.h>

status section_name_and_weight(const document_node *section, job *work, message *why)
{
    static const char allowed[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.";
    work->name = "workload";
    work->weight = 1;
    TRY(document_text(section, "name", &work->name, why));
    if (strlen(work->name) >= SCOPE_SIZE || work->name[strspn(work->name, allowed)] != '\0')
        return BAD_NODE(document_find(section, "name"), why,
                        "expected up to %d letters, digits, '-', '_' or '.'", SCOPE_SIZE - 1);
    return section_factor(section, "weight", (interval){1e-6, 1e6}, &work->weight, why);
}

status section_placement(const document_node *section, placement *placed, message *why)
{
    int is_scattered = 0, seed = 1;
    TRY(document_choice(section, "placement", KEYS("packed", "scattered"), &is_scattered, why));
    TRY(document_count(section, "seed", 0, INT32_MAX, &seed, why));
    *placed = (placement){is_scattered, (uint64_t)seed};
    return STATUS_OK;
}
