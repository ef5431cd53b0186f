#include "models/readers/transformer/megatron_arguments.h"

#include "models/parsing/names.h"
#include "models/parsing/shell.h"
#include "models/parsing/words.h"
#include "models/readers/reading.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *name;  /* with hyphens */
    const char *value; /* "" for a flag that stands alone */
    int line;
    bool is_conditional;
} argument;

/* It keeps its first refusal, so that a run of reads needs one check. */
typedef struct {
    LIST_OF(argument) all;
    const char *path;
    reading *found;
    status code;
    message *why;
} launch;

/* ---- The two forms ---- */

static void add_argument(launch *self, const char *name, size_t length, argument added)
{
    arena *memory = self->found->noticed.memory;
    char *own = arena_copy_text(memory, name, length);
    for (char *mark = own; mark && (mark = strchr(mark, '_')) != NULL;)
        *mark = '-';
    added.name = own;
    if (own && added.value && self->all.count < SHELL_MAX_WORDS)
        (void)LIST_PUSH(memory, &self->all, added);
}

static bool is_printed(const text_file *file)
{
    return strstr(file->text, "tensor_model_parallel_size ...") != NULL;
}

/* A launcher may put a rank or a time before each line. */
static void read_printed(launch *self, const text_file *file)
{
    static const char padded[] = "dummy tokens (new size: ", name[] = "padded-vocab-size";
    const char *size = strstr(file->text, padded);
    word_line line;
    if (size) {
        size += strlen(padded);
        add_argument(self, name, strlen(name),
                     (argument){.value = arena_copy_text(self->found->noticed.memory, size,
                                                         strspn(size, "0123456789")),
                                .line = 1});
    }
    for (words_open(&line, file); words_next(&line, false);)
        for (int i = 1; i + 1 < line.count; i++)
            if (strncmp(line.of[i], "..", 2) == 0 && names_find(KEYS("None", "False"), line.of[i + 1]) < 0)
                add_argument(
                    self, line.of[i - 1], strlen(line.of[i - 1]),
                    (argument){.value = arena_format(self->found->noticed.memory, "%s", line.of[i + 1]),
                               .line = line.cursor.number});
}

/* Flags that no command gets are left out, unless the script only defines flags for another. */
static status read_script(launch *self, const text_file *file, message *why)
{
    shell_words words = {0};
    bool uses_flags = false, has_more = false;
    TRY(shell_read(file, self->found->noticed.memory, &words, why));
    for (const shell_word *word = words.items; word < LIST_END(&words); word++)
        uses_flags |= word->certainty != SHELL_UNUSED && strstr(word->text, "-size");
    for (const shell_word *word = words.items; word < LIST_END(&words); word++) {
        const char *flag = strstr(word->text, "--"), *equals = flag ? strchrnul(flag, '=') : NULL;
        const bool has_next = word + 1 < LIST_END(&words) && !strstr(word[1].text, "--");
        has_more |= names_find(KEYS("source", ".", "$@", "${@}"), word->text) >= 0;
        if (flag && (word->certainty != SHELL_UNUSED || !uses_flags))
            add_argument(self, flag + 2, (size_t)(equals - flag - 2),
                         (argument){NULL,
                                    *equals    ? equals + 1
                                    : has_next ? word[1].text
                                               : "",
                                    word->line, word->is_in_branch || word->certainty == SHELL_IN_BRANCH});
    }
    if (has_more)
        warnings_note(&self->found->noticed,
                      "%s reads another file or its own arguments; flags from there are not seen",
                      file->path);
    return STATUS_OK;
}

/* ---- Values ---- */

/* The last of that name, or NULL. One that stands in a branch is noted, and not taken. */
static const argument *find(const launch *self, const char *name)
{
    const argument *last = NULL;
    for (const argument *each = self->all.items; each < LIST_END(&self->all); each++)
        if (strcmp(each->name, name) == 0 && each->is_conditional && !*self->found->obstacle.text)
            message_set(
                &self->found->obstacle,
                "line %d gives --%s only in a branch; name the arguments that Megatron prints instead",
                each->line, name);
        else if (strcmp(each->name, name) == 0)
            last = each;
    return last;
}

static const char *word_of(const launch *self, const char *name)
{
    const argument *given = find(self, name);
    if (!given || shell_is_settled(given->value))
        return given ? given->value : "";
    if (!*self->found->obstacle.text)
        message_set(
            &self->found->obstacle,
            "line %d gives --%s as %.60s, which the script does not settle; name the arguments that Megatron prints instead",
            given->line, name, given->value);
    return "";
}

static double count_of(launch *self, const char *name, double fallback)
{
    const char *word = word_of(self, name);
    if (*word && self->code == STATUS_OK &&
        units_parse_within(word, UNIT_COUNT, 0, 1e12, &fallback, self->why) != STATUS_OK) {
        message_prepend(self->why, "--%s: ", name);
        self->code = at_line(STATUS_BAD_INPUT, self->path, find(self, name)->line, self->why);
    }
    return fallback;
}

static bool says(const launch *self, const char *name, const char *value)
{
    return strcasestr(word_of(self, name), value) != NULL;
}

/* ---- Keys ---- */

static void add_member(message *map, const char *key, double value)
{
    if (value > 0)
        message_append(map, "%s%s: %.0f", *map->text ? ", " : "", key, value);
}

static void give_count(launch *self, const char *key, double value)
{
    if (value > 0)
        reading_text(self->found, key, "%.0f", value);
}

/* A scenario's MLPs are gated, with three matrices. Two thirds of the width have the parameters of two. */
static void describe_model(launch *self)
{
    const double hidden = count_of(self, "hidden-size", 0), heads = count_of(self, "num-attention-heads", 0);
    const bool is_gated = find(self, "swiglu") || find(self, "quick-geglu");
    const double mlp = count_of(self, "ffn-hidden-size", is_gated ? floor(hidden / 24) * 64 : 4 * hidden),
                 scale = is_gated ? 1 : 2.0 / 3;
    const double experts = count_of(self, "num-experts", 0), layers = count_of(self, "num-layers", 0);
    const double vocabulary = count_of(self, "padded-vocab-size", count_of(self, "vocab-size", 0));
    message map = {""};
    add_member(&map, "layers", layers);
    add_member(&map, "hidden", hidden);
    add_member(&map, "heads", heads);
    add_member(&map, "kv_heads",
               find(self, "group-query-attention") ? count_of(self, "num-query-groups", 1) : 0);
    add_member(&map, "head_dim", count_of(self, "kv-channels", 0));
    add_member(&map, "mlp",
               scale * (experts > 0 ? count_of(self, "moe-shared-expert-intermediate-size", 0) : mlp));
    add_member(&map, "experts", experts);
    add_member(&map, "experts_per_token", experts > 0 ? count_of(self, "moe-router-topk", 2) : 0);
    add_member(&map, "expert_mlp", experts > 0 ? scale * count_of(self, "moe-ffn-hidden-size", mlp) : 0);
    add_member(&map, "vocabulary", vocabulary > 0 ? vocabulary : 32000);
    if (layers == 0 || hidden == 0 || heads == 0)
        return;
    reading_text(self->found, "model", "{%s%s}", map.text,
                 find(self, "untie-embeddings-and-output-weights") ? "" : ", tied: true");
    if (vocabulary == 0 || find(self, "multi-latent-attention") ||
        (*word_of(self, "moe-layer-freq") && strcmp(word_of(self, "moe-layer-freq"), "1") != 0))
        reading_text(self->found, "model_doubt", "%s; the model's config.json is exact",
                     vocabulary == 0 ? "the vocabulary is the tokenizer's"
                                     : "all layers are taken to be alike, with plain attention");
}

static double interleave_of(launch *self, double stages)
{
    const double layers = count_of(self, "num-layers", 0) +
                          (find(self, "account-for-embedding-in-pipeline-split") != NULL) +
                          (find(self, "account-for-loss-in-pipeline-split") != NULL);
    const double each = count_of(self, "num-layers-per-virtual-pipeline-stage", 0);
    const double chunks =
        count_of(self, "num-virtual-stages-per-pipeline-rank", each > 0 ? round(layers / stages / each) : 0);
    return stages > 1 ? count_of(self, "virtual-pipeline-model-parallel-size", chunks) : 0;
}

static void describe_parallelism(launch *self)
{
    const double stages = greater(count_of(self, "pipeline-model-parallel-size", 1), 1),
                 context = count_of(self, "context-parallel-size", 1);
    const double experts = count_of(self, "num-experts", 0);
    message map = {""};
    add_member(&map, "tensor", count_of(self, "tensor-model-parallel-size", 1));
    add_member(&map, "context", context > 1 ? context : 0);
    add_member(&map, "data", count_of(self, "data-parallel-size", 0));
    add_member(&map, "pipeline", stages);
    add_member(&map, "interleave", interleave_of(self, stages));
    add_member(&map, "expert", experts > 0 ? count_of(self, "expert-model-parallel-size", 1) : 0);
    add_member(&map, "expert_tensor", experts > 0 ? count_of(self, "expert-tensor-parallel-size", 0) : 0);
    reading_text(self->found, "parallel", "{%s%s}", map.text,
                 find(self, "use-tp-pp-dp-mapping") ? ", outermost: data" : "");
    if (context > 1)
        reading_text(self->found, "context_exchange", "%s",
                     says(self, "cp-comm-type", "gather")                                      ? "all-gather"
                     : says(self, "cp-comm-type", "a2a") && !says(self, "cp-comm-type", "p2p") ? "all-to-all"
                                                                                               : "ring");
}

static void describe_techniques(launch *self)
{
    static const char *const overlaps[][2] = {{"overlap-grad-reduce", "gradients"},
                                              {"overlap-param-gather", "weights"},
                                              {"tp-comm-overlap", "tensor"},
                                              {"overlap-moe-expert-parallel-comm", "experts"}};
    const bool is_fsdp = find(self, "use-torch-fsdp2") ||
                         ((find(self, "use-megatron-fsdp") || find(self, "use-custom-fsdp")) &&
                          says(self, "data-parallel-sharding-strategy", "params"));
    const bool is_half = find(self, "grad-reduce-in-bf16") ||
                         (find(self, "fp16") && !find(self, "accumulate-allreduce-grads-in-fp32"));
    message listed = {""};
    for (int i = 0; i < COUNT_OF(overlaps); i++)
        if (find(self, overlaps[i][0]))
            message_append(&listed, "%s%s", *listed.text ? ", " : "", overlaps[i][1]);
    reading_text(self->found, "overlap", "[%s]", listed.text);
    reading_text(self->found, "sharding", "%s",
                 is_fsdp                                   ? "full"
                 : find(self, "use-distributed-optimizer") ? "optimizer"
                                                           : "none");
    reading_text(self->found, "sequence_parallel", "%s", find(self, "sequence-parallel") ? "true" : "false");
    reading_text(self->found, "gradients", "%s", is_half ? "bf16" : "fp32");
    reading_text(self->found, "recompute", "%s",
                 says(self, "recompute-granularity", "full") ? "full"
                 : says(self, "recompute-granularity", "selective") || find(self, "recompute-activations")
                     ? "selective"
                     : "none");
    const double bucket_bytes = count_of(self, "ddp-bucket-size", 0) * (is_half ? 2 : 4);
    if (bucket_bytes > 0 && self->code == STATUS_OK)
        self->code = reading_setting(
            self->found, self->path,
            (found_setting){.id = SETTING_BUCKET, 0, bucket_bytes, find(self, "ddp-bucket-size")->line},
            self->why);
}

/* Groups of experts are taken to be servers, as they are where such routing is used. */
static void describe_experts(launch *self)
{
    if (count_of(self, "num-experts", 0) == 0)
        return;
    reading_text(self->found, "dispatcher", "%s",
                 says(self, "moe-token-dispatcher-type", "alltoall") ? "all-to-all"
                 : says(self, "moe-token-dispatcher-type", "flex")   ? "deepep"
                                                                     : "all-gather");
    give_count(self, "expert_servers", count_of(self, "moe-router-group-topk", 0));
}

static void warn_of_the_rest(const launch *self)
{
    static const char *const others[][2] = {
        {"num-distributed-optimizer-instances", "set parallel.shard to the GPUs that share one copy"},
        {"pipeline-model-parallel-layout",
         "layers are spread evenly, and parallel.interleave gives the chunks of a stage"},
        {"decoder-first-pipeline-num-layers", "layers are spread evenly"},
        {"decoder-last-pipeline-num-layers", "layers are spread evenly"}};
    for (int i = 0; i < COUNT_OF(others); i++)
        if (find(self, others[i][0]) && (i > 0 || strcmp(find(self, others[i][0])->value, "1") != 0))
            warnings_note(&self->found->noticed, "%s: --%s is not taken; %s", self->path, others[i][0],
                          others[i][1]);
    if (says(self, "recompute-method", "block"))
        warnings_note(&self->found->noticed, "%s recomputes only some layers, and the scenario all",
                      self->path);
}

static status describe(const text_file *file, reading *found, message *why)
{
    launch self = {.path = file->path, .found = found, .why = why};
    if (is_printed(file))
        read_printed(&self, file);
    else
        TRY(read_script(&self, file, why));
    describe_model(&self);
    describe_parallelism(&self);
    give_count(&self, "sequence", count_of(&self, "seq-length", count_of(&self, "encoder-seq-length", 0)));
    give_count(&self, "micro_batch", count_of(&self, "micro-batch-size", 0));
    give_count(&self, "global_batch", count_of(&self, "global-batch-size", 0));
    describe_techniques(&self);
    describe_experts(&self);
    warn_of_the_rest(&self);
    return self.code;
}

static bool recognises(const text_file *file)
{
    return is_printed(file) || strstr(file->text, "--tensor-model-parallel-size") ||
           (strstr(file->text, "--micro-batch-size") && strstr(file->text, "--num-layers"));
}

const file_format megatron_arguments_format = {"megatron-arguments",
                                               "a launch script of Megatron-LM, or its printed arguments",
                                               ROLE_LAUNCH, recognises, describe};
