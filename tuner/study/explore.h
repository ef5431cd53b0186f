/* The search: trials in batches on the fluid engine, corrected at checkpoints by the packet engine. */
#pragma once

#include "tuner/study/study.h"

/* Fills self->trials. It has fewer than the record asks for only if the search space has run out. */
status explore(study *self, message *why);
