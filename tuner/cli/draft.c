#include "tuner/cli/draft.h"

#include <math.h>
#include <string.h>

/* Weights and gradients take 6 bytes a parameter on every GPU that holds them. So many fit beside the rest.
 */
static const double MOST_PARAMETERS_HELD = 6e9;
enum { MOST_TENSOR = 8, MOST_EXPERT = 64, MICRO_BATCHES_PER_STAGE = 4 };

draft_line *draft_find(const draft *self, section_id section, const char *key)
{
    for (draft_line *line = self->lines.items; line < LIST_END(&self->lines); line++)
        if (line->section == section && strcmp(line->key, key) == 0)
            return line;
    return NULL;
}

static void add_line(draft *self, draft_line line)
{
    draft_line *earlier = draft_find(self, line.section, line.key);
    if (earlier)
        earlier->comment = earlier->comment ? earlier->comment : line.comment;
    else if (line.value)
        (void)LIST_PUSH(&self->set.memory, &self->lines, line);
}

void draft_state(draft *self, section_id section, const char *key, const char *value, const char *comment)
{
    add_line(self, (draft_line){section, key, value, comment, false, false});
}

void draft_assume(draft *self, section_id section, const char *key, const char *value, const char *comment)
{
    add_line(self, (draft_line){section, key, value, comment, true, false});
}

void draft_leave_open(draft *self, section_id section, const char *key, const char *value,
                      const char *comment)
{
    add_line(self, (draft_line){section, key, value, comment, true, true});
}

static void take_launch(draft *self)
{
    const char *doubt = NULL;
    for (const fact *each = self->launch.facts.items; each < LIST_END(&self->launch.facts); each++)
        doubt = strcmp(each->name, "model_doubt") == 0 ? each->text : doubt;
    for (const fact *each = self->launch.facts.items; each < LIST_END(&self->launch.facts); each++)
        if (doubt && strcmp(each->name, "model") == 0)
            draft_assume(self, WORKLOAD, each->name, each->text, doubt);
        else if (each->text != doubt)
            draft_state(self, WORKLOAD, each->name, each->text, NULL);
    for (const found_setting *each = self->launch.settings.items; each < LIST_END(&self->launch.settings);
         each++)
        draft_state(self, SETTINGS, setting_table[each->id].name,
                    arena_format(&self->set.memory, "%s", setting_value_text(each->id, each->value).text),
                    "as Megatron is launched");
}

/* The largest power of two, up to `most`, that divides both. */
static int common_power_of_two(double a, double b, double most)
{
    int power = 1;
    while (2 * power <= most && fmod(a, 2 * power) == 0 && fmod(b, 2 * power) == 0)
        power *= 2;
    return power;
}

/* Experts are spread as widely as they go. A dense model is split inside a server. Stages take what then does
 * not fit. */
static void propose_layout(draft *self)
{
    const double experts = reading_fact(&self->model, "experts"),
                 layers = reading_fact(&self->model, "layers");
    const double parts = reading_fact(&self->model, "parameters") / MOST_PARAMETERS_HELD;
    const int tensor = experts > 0
                           ? 1
                           : common_power_of_two(self->gpus_per_server, reading_fact(&self->model, "heads"),
                                                 lesser(2 * parts, MOST_TENSOR));
    const int expert = experts > 0 ? common_power_of_two(self->gpus, experts, MOST_EXPERT) : 1;
    const int stages = common_power_of_two((double)self->gpus / tensor / expert, 0,
                                           fmin(2 * parts / tensor / expert, fmax(layers, 1)));
    const double data = greater((double)self->gpus / tensor / stages, 1);
    arena *memory = &self->set.memory;
    const bool is_own = !draft_find(self, WORKLOAD, "parallel");
    draft_assume(self, WORKLOAD, "parallel",
                 arena_format(memory, "{tensor: %d, pipeline: %d, expert: %d}", tensor, stages, expert),
                 "data parallelism takes the other GPUs");
    draft_assume(self, WORKLOAD, "global_batch",
                 arena_format(memory, "%.0f", is_own ? data * stages * MICRO_BATCHES_PER_STAGE : self->gpus),
                 "sequences in an iteration");
}

void draft_training(draft *self)
{
    take_launch(self);
    propose_layout(self);
    draft_assume(self, WORKLOAD, "sequence", "4096", "tokens");
    draft_assume(self, WORKLOAD, "gpu_tflops", "400", "sustained, per GPU");
}
