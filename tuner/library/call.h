/* What every public call does at the edge: it works in the C locale, so that a host's decimal comma changes
 * neither how files are read nor the names of scopes, and it hands back a public status. */
#pragma once

#include "common/status.h"
#include "tuner/library/rocetune.h"

#include <locale.h>

typedef struct {
    locale_t own, host;
    message why;
} library_call;

/* For this thread only. End the call whether or not this succeeds. */
status call_begin(library_call *call);

/* A stall is an outcome: it passes its message on, with ROCETUNE_OK. `why` may be NULL. */
rocetune_status call_end(library_call *call, status code, rocetune_message *why);

/* The way back, for the command line. */
status call_status(rocetune_status code, const rocetune_message *said, message *why);
