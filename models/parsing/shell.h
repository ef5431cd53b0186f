/* The words of a shell script, with its own variables filled in. Nothing is run. Brackets, and quotes around
 * flags, only part words, since scripts keep their flags in strings and arrays. */
#pragma once

#include "models/parsing/files.h"

#include <string.h>

/* How surely a command gets a word. One that a variable holds is as sure as that variable's surest use. */
typedef enum { SHELL_UNUSED, SHELL_IN_BRANCH, SHELL_CERTAIN } shell_certainty;

typedef struct {
    const char *text; /* it keeps a '$' where the script does not settle a value */
    int line;
    bool is_in_branch; /* of an if or a case, or after a test */
    shell_certainty certainty;
    int holder; /* the variable that it is assigned to, or -1 */
} shell_word;

typedef LIST_OF(shell_word) shell_words;

enum { SHELL_MAX_WORDS = 100000 };

status shell_read(const text_file *file, arena *memory, shell_words *words, message *why);

static inline bool shell_is_settled(const char *text)
{
    return !strpbrk(text, "$`");
}
