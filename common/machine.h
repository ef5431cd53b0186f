/* What the machine that this runs on allows. No result depends on it. */
#pragma once

/* The least of its memory, the process's limits and its control group's. */
double machine_memory_bytes(void);
