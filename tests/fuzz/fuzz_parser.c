/* libFuzzer's entry. FUZZ_SAMPLE, the name of a file in tests/samples, chooses the parser. */
#include "tests/support/parsers.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    const char *sample = getenv("FUZZ_SAMPLE");
    const parser *chosen = parsers;
    while (sample && chosen->sample && strcmp(chosen->sample, sample) != 0)
        chosen++;
    if (!sample || !chosen->sample)
        abort();
    message why = {""};
    if (chosen->feed(chosen, bytes, length, &why) != STATUS_OK && !*why.text)
        abort(); /* a refusal must say why */
    return 0;
}
