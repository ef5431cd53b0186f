#include "models/collectives/collectives.h"

#include "models/collectives/rings.h"
#include "models/collectives/sends.h"

status collective_build(const job_site *site, collective_kind kind, rank_groups groups, collective *built,
                        message *why)
{
    if (kind == ALL_TO_ALL)
        return collective_all_to_all(site, groups, (token_routing){0}, built, &(collective){0}, why);
    located_groups located;
    TRY(job_site_locate(site, groups, &located, why));
    if (kind == SEND_RECEIVE)
        return collective_send_to_next(site, &located, built, why);
    return collective_rings(site, kind, &located, built, why);
}
