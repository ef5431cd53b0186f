#include "models/readers/nccl_variables/nccl_variables.h"

#include "models/parsing/names.h"
#include "models/parsing/shell.h"

#include <stdlib.h>
#include <string.h>

typedef enum {
    ALGO,
    PROTO,
    QPS,
    BUFFSIZE,
    MIN_NCHANNELS,
    MIN_NRINGS,
    MIN_CTAS,
    MAX_NCHANNELS,
    MAX_NRINGS,
    MAX_CTAS,
    PEER_CHANNELS,
    SEND_CHUNK,
    NVLS_ENABLE,
    PXN_DISABLE,
    PXN_LEVEL
} variable_id;

static const char *const variable_names[] = {"NCCL_ALGO",
                                             "NCCL_PROTO",
                                             "NCCL_IB_QPS_PER_CONNECTION",
                                             "NCCL_BUFFSIZE",
                                             "NCCL_MIN_NCHANNELS",
                                             "NCCL_MIN_NRINGS",
                                             "NCCL_MIN_CTAS",
                                             "NCCL_MAX_NCHANNELS",
                                             "NCCL_MAX_NRINGS",
                                             "NCCL_MAX_CTAS",
                                             "NCCL_NCHANNELS_PER_NET_PEER",
                                             "NCCL_P2P_NET_CHUNKSIZE",
                                             "NCCL_NVLS_ENABLE",
                                             "NCCL_PXN_DISABLE",
                                             "NCCL_P2P_PXN_LEVEL",
                                             NULL};

bool nccl_is_variable(const char *name)
{
    return strncasecmp(name, "NCCL_", strlen("NCCL_")) == 0;
}

/* "Ring,Tree" allows those, and "^Tree" all others. Algorithms that the model lacks are passed over. */
static status read_barred(char *list, const char *const *names, unsigned *barred, message *why)
{
    const bool is_negated = *list == '^';
    unsigned listed = 0;
    list += is_negated;
    for (const char *word; (word = strsep(&list, ", ")) != NULL;) {
        int index;
        if (!*word || (names == nccl_algorithm_names &&
                       names_find(KEYS("CollnetDirect", "CollnetChain", "Collnet", "PAT"), word) >= 0))
            continue;
        TRY(names_choose(names, word, "name", &index, why));
        listed |= 1U << index;
    }
    *barred = is_negated ? listed : ~listed;
    return STATUS_OK;
}

/* Lists parted by ';', each for all collectives or, as in "allreduce:tree", for one. */
static status read_lists(const char *value, const char *const *names, unsigned barred[COLLECTIVE_KINDS],
                         message *why)
{
    const char *const *functions =
        KEYS("allreduce", "allgather", "reducescatter", "alltoall", "broadcast", "sendrecv", "reduce");
    message copy;
    message_set(&copy, "%s", value);
    memset(barred, 0, COLLECTIVE_KINDS * sizeof *barred);
    for (char *rest = copy.text, *list; (list = strsep(&rest, ";")) != NULL && *list;) {
        int only = -1;
        unsigned own;
        if (strchr(list, ':'))
            TRY(names_choose(functions, strsep(&list, ":"), "collective", &only, why));
        TRY(read_barred(list, names, &own, why));
        for (int kind = 0; kind < COLLECTIVE_KINDS; kind++)
            barred[kind] = only < 0 || only == kind ? own : barred[kind];
    }
    return STATUS_OK;
}

/* NCCL's own defaults are negative numbers. */
static status take_number(variable_id id, const nccl_variable *given, reading *found, nccl_options *options,
                          message *why)
{
    char *end;
    const double value = (double)strtoll(given->value, &end, 0);
    const int channels = (int)clamped(value, 0, NCCL_MAX_CHANNELS);
    if (end == given->value || *end)
        return BAD_LINE(given->path, given->line, why, "%s: expected a whole number, found '%.40s'",
                        given->name, given->value);
    if (id == QPS || id == BUFFSIZE) {
        const setting_id setting = id == QPS ? SETTING_QUEUE_PAIRS : SETTING_BUFFER_SIZE;
        return reading_setting(
            found, given->path,
            (found_setting){
                .id = setting, 0, value < 0 ? setting_table[setting].default_value : value, given->line},
            why);
    }
    if (id <= MAX_CTAS)
        *(id <= MIN_CTAS ? &options->least_channels : &options->most_channels) = channels;
    options->peer_channels = id == PEER_CHANNELS ? channels : options->peer_channels;
    options->send_chunk_bytes = id == SEND_CHUNK ? value : options->send_chunk_bytes;
    options->has_no_nvls = id == NVLS_ENABLE ? value == 0 : options->has_no_nvls;
    options->has_no_pxn = id == PXN_DISABLE ? value == 1 : options->has_no_pxn;
    options->has_no_send_pxn = id == PXN_LEVEL ? value == 0 || value == 1 : options->has_no_send_pxn;
    return STATUS_OK;
}

/* A log says the same for every rank. */
static void note_value(reading *found, const char *name, const char *value)
{
    for (fact *each = found->facts.items; each < LIST_END(&found->facts); each++)
        if (each->name == name) {
            each->text = each->text && strcmp(each->text, value) == 0
                             ? each->text
                             : arena_format(found->noticed.memory, "%.200s", value);
            return;
        }
    reading_text(found, name, "%.200s", value);
}

status nccl_take_variable(const nccl_variable *given, reading *found, nccl_options *options, message *why)
{
    const int id = names_find(variable_names, given->name);
    if (id >= 0 && !given->value) /* barring nothing, or NCCL's default number */
        return nccl_take_variable(
            &(nccl_variable){given->name, id > PROTO ? "-2" : "^", given->path, given->line}, found, options,
            why);
    if (id < 0 || !*given->value)
        return STATUS_OK;
    if (!shell_is_settled(given->value))
        return BAD_LINE(
            given->path, given->line, why,
            "%s is %.60s, which the file does not settle; name the output of 'env' in the job instead",
            given->name, given->value);
    note_value(found, variable_names[id], given->value);
    if (id > PROTO)
        return take_number((variable_id)id, given, found, options, why);
    if (read_lists(given->value, id == ALGO ? nccl_algorithm_names : nccl_protocol_names,
                   id == ALGO ? options->barred_algorithms : options->barred_protocols, why) == STATUS_OK)
        return STATUS_OK;
    message_prepend(why, "%s: ", given->name);
    return at_line(STATUS_BAD_INPUT, given->path, given->line, why);
}
