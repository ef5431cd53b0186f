/* From a run's counters to its metrics. */
#pragma once

#include "models/evaluation/outcome.h"
#include "models/evaluation/simulation.h"

/* Fills the outcome's metrics, hottest links and cost. */
status simulation_measure(const simulation *run, evaluation *outcome, message *why);
