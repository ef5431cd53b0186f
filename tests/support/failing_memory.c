#include "tests/support/failing_memory.h"

#include <stddef.h>

void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *old, size_t size);
void *__wrap_calloc(size_t count, size_t size);
void *__wrap_realloc(void *old, size_t size);

static long successes_left = -1;

void memory_fail_after(long count)
{
    successes_left = count;
}

bool memory_has_failed(void)
{
    const bool has_failed = successes_left < 0;
    successes_left = -1;
    return has_failed;
}

static bool fails_now(void)
{
    return successes_left >= 0 && successes_left-- == 0;
}

void *__wrap_calloc(size_t count, size_t size)
{
    return fails_now() ? NULL : __real_calloc(count, size);
}

void *__wrap_realloc(void *old, size_t size)
{
    return fails_now() ? NULL : __real_realloc(old, size);
}
