#include "simcore/runs/run.h"

#include "common/units.h"
#include "simcore/engine.h"
#include "simcore/runs/passes.h"

#include <string.h>

static const sim_engine *const engines[] = {&sim_fluid_engine, &sim_packet_engine};

const char *sim_engine_name(const sim_engine *engine)
{
    return engine->name;
}

const sim_engine *sim_engine_named(const char *name)
{
    for (int i = 0; i < COUNT_OF(engines); i++)
        if (strcmp(engines[i]->name, name) == 0)
            return engines[i];
    return NULL;
}

status sim_run(const sim_setup *setup, arena *memory, sim_result *result, message *why)
{
    return setup->engine ? passes_run(setup, &(sim_pass){0}, memory, result, why)
                         : sim_drive(setup, (sim_pass){0}, memory, result, why);
}
