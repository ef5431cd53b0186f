/* What Junos's REST service answers. A reply may have a MIME part for each RPC. Reads come as JSON, but
 * errors, and the results of loading and committing, come as XML. */
#pragma once

#include "tuner/json/json.h"

/* The first part that is JSON, or NULL. The caller owns it. */
json_t *junos_reply_json(const char *reply);

typedef struct {
    bool is_committed, has_error;
    message error; /* the words of the first */
} junos_outcome;

/* From all the XML parts, as far as they are well formed. It fails only for lack of memory. */
status junos_reply_outcome(const char *reply, junos_outcome *outcome, message *why);
