/* Which servers a job has: by number, by name, from Slurm, or the next that are free. */
#pragma once

#include "models/scenario/loader/loader.h"

typedef LIST_OF(int) server_list;

/* Leaves `sorted` alone if the servers have no names of their own. */
status section_server_names(const document_node *fabric_section, const loader *load,
                            const named_item **sorted, message *why);

/* A bare number is a count of servers. The other call is for all else: numbers, ranges, names, or Slurm's
 * job. */
bool section_is_server_count(const document_node *node);

status section_servers(const document_node *node, const char *job_name, const loader *load,
                       server_list *servers, message *why);

/* The fabric, with only these servers, in this order. */
status section_view_servers(const server_list *servers, const loader *load, const fabric **view,
                            message *why);
