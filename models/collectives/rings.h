/* The rings and trees between servers. Each NIC that a group has in a server carries its own. */
#pragma once

#include "models/collectives/collective.h"

/* For the kinds that do not consist of sends. An all-reduce gets trees as well. */
status collective_rings(const job_site *site, collective_kind kind, const located_groups *groups,
                        collective *built, message *why);
