/* Makes one of the project's own allocations fail. The program is linked with --wrap for calloc
 * and realloc. */
#pragma once

#include <stdbool.h>

/* So many succeed first. */
void memory_fail_after(long count);

/* Whether the failure has happened. None follows. */
bool memory_has_failed(void);
