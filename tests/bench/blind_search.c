/* blind_search SCENARIO SEED TRIALS: the default optimiser on the scenario's space, with no simulator, for
 * proving.py. It prints each trial's settings as a line of JSON, today's first, and reads "OBJECTIVE EXCESS".
 */
#include "tuner/samples/codec.h"
#include "tuner/text/layout.h"
#include "tuner/tuning/trials.h"

#include <stdio.h>
#include <stdlib.h>

static status ask_score(const scenario *model, const settings *values, search_score *score, message *why)
{
    char line[128], *rest;
    TRY(print_json_line(stdout, encode_settings(model, values), "", why));
    if (puts("") < 0 || fflush(stdout) != 0 || !fgets(line, sizeof line, stdin))
        return FAIL(STATUS_FAILED, why, "expected a score");
    score->objective = strtod(line, &rest);
    score->excess = strtod(rest, NULL);
    return STATUS_OK;
}

static status run_trials(search *optimiser, trial_set *trials, int count, message *why)
{
    settings values = trials->model->current;
    for (bool found = true; found && trials->count < count;) {
        double point[SEARCH_MAX_DIMENSIONS];
        trials_place(trials, trials->count, &values);
        TRY(ask_score(trials->model, &values, &trials->believed[trials->count++], why));
        TRY(search_ask(optimiser, &(search_history){trials->count, 0, trials->points, trials->believed, 0},
                       point, &found, why));
        values = trials_settings_at(trials, point);
    }
    return STATUS_OK;
}

int main(int count, char **words)
{
    if (count != 4)
        return 2;
    const int trial_count = (int)strtol(words[3], NULL, 10) + 1;
    file_set files = {0};
    scenario model = {0};
    arena memory = {0};
    trial_set trials;
    search *optimiser = NULL;
    message why;
    const bool is_done = scenario_load(&files, words[1], &model, &why) == STATUS_OK &&
                         trials_open(&model, trial_count, &memory, &trials, &why) == STATUS_OK &&
                         search_create(search_names[0], &trials.space, strtoull(words[2], NULL, 10),
                                       &optimiser, &why) == STATUS_OK &&
                         run_trials(optimiser, &trials, trial_count, &why) == STATUS_OK;
    if (!is_done)
        (void)fprintf(stderr, "%s\n", why.text);
    search_destroy(optimiser);
    arena_release(&memory);
    scenario_release(&model);
    files_release(&files);
    return !is_done;
}
