#include "models/parsing/names.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

enum { LONGEST_WORD = 48 };

int names_find(const char *const *names, const char *word)
{
    for (int i = 0; names[i]; i++)
        if (strcasecmp(names[i], word) == 0)
            return i;
    return -1;
}

static int least(int a, int b)
{
    return a < b ? a : b;
}

/* Insertions, deletions, replacements and swaps of neighbours. */
static int edit_distance(const char *a, const char *b)
{
    const int a_length = (int)strnlen(a, LONGEST_WORD), b_length = (int)strnlen(b, LONGEST_WORD);
    int cost[LONGEST_WORD + 1][LONGEST_WORD + 1] = {{0}};
    for (int i = 0; i <= a_length; i++) {
        for (int j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            const int differs = tolower((unsigned char)a[i - 1]) != tolower((unsigned char)b[j - 1]);
            cost[i][j] = least(least(cost[i - 1][j], cost[i][j - 1]) + 1, cost[i - 1][j - 1] + differs);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                cost[i][j] = least(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost[a_length][b_length];
}

const char *names_nearest(const char *const *names, const char *word)
{
    const char *nearest = NULL;
    int shortest = 1 + ((int)strnlen(word, LONGEST_WORD) + 1) / 3;
    for (; *names; names++) {
        const int distance = edit_distance(*names, word);
        if (distance < shortest) {
            shortest = distance;
            nearest = *names;
        }
    }
    return nearest;
}

status names_choose(const char *const *names, const char *word, const char *what, int *index, message *why)
{
    *index = names_find(names, word);
    if (*index >= 0)
        return STATUS_OK;
    const char *nearest = names_nearest(names, word);
    if (nearest)
        return BAD_INPUT(why, "unknown %s '%.80s'; did you mean '%s'?", what, word, nearest);
    message_set(why, "unknown %s '%.80s'; expected ", what, word);
    for (int i = 0; names[i]; i++)
        message_append(why, "%s%s", i == 0 ? "" : names[i + 1] ? ", " : " or ", names[i]);
    return STATUS_BAD_INPUT;
}
