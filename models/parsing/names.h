/* Choosing among fixed names, with help for those who mistype one. */
#pragma once

#include "common/status.h"

#define KEYS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* The odd ones mean yes. */
#define FLAG_WORDS KEYS("false", "true", "off", "on", "no", "yes")

/* The index of `word` in the NULL-ended list, whatever its letter case, or -1. */
int names_find(const char *const *names, const char *word);

/* The name that `word` is probably a slip for, or NULL. */
const char *names_nearest(const char *const *names, const char *word);

/* names_find, or "unknown WHAT 'word'" with the nearest name, or else with all of them. */
status names_choose(const char *const *names, const char *word, const char *what, int *index, message *why);
