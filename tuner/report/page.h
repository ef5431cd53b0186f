/* A study as one self-contained page of HTML, for a change review. */
#pragma once

#include "tuner/study/study.h"

#include <stdatomic.h>

/* How every such page begins. */
#define PAGE_MARK "<!DOCTYPE html>\n<!-- rocetune report -->\n"

/* The page is in the study's memory. It runs a few fluid simulations, and writes nothing to the database. */
status page_of_study(study *subject, const char *db_path, const atomic_bool *cancel, const char **html,
                     message *why);
