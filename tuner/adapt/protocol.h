/* A running job's reports and the answers to them, as lines of JSON. docs/methods/adapting.md lists the
 * fields. */
#pragma once

#include "tuner/adapt/adviser.h"
#include "tuner/json/json.h"

status protocol_read_report(const char *line, size_t length, job_report *heard, message *why);

json_t *protocol_encode_answer(int64_t line_number, const answer *given);
