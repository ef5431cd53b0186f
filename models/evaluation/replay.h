/* A run once more, with a timeline of the ports that mattered in it. */
#pragma once

#include "models/evaluation/simulation.h"

/* Runs it again to fill the timeline, whose ports are first topped up with the most congested. */
status simulation_replay(simulation *run, arena *memory, sim_timeline *timeline, message *why);
