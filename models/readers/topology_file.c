#include "models/readers/topology_file.h"

#include "common/units.h"

#include <ctype.h>
#include <string.h>

typedef struct {
    const text_file *file;
    const char *rest;
    int line;
    char word[64];
} word_reader;

/* False at the end of the file. A # starts a comment. */
static bool skip_to_word(word_reader *words)
{
    const char *at = words->rest;
    int line = words->line;
    while (isspace((unsigned char)*at) || *at == '#') {
        line += *at == '\n';
        at += *at == '#' ? strcspn(at, "\n") : 1;
    }
    words->rest = at;
    if (*at)
        words->line = line;
    return *at != '\0';
}

static status read_quantity(word_reader *words, const char *what, unit_kind unit, double low, double high,
                            double *value, message *why)
{
    if (!skip_to_word(words))
        return BAD_LINE(words->file->path, words->line, why, "the file ends where %s is expected", what);
    size_t length = strcspn(words->rest, " \t\n");
    const size_t gap = strspn(words->rest + length, " \t");
    if ((unit == UNIT_RATE || unit == UNIT_TIME) && isalpha((unsigned char)words->rest[length + gap]))
        length += gap + strcspn(words->rest + length + gap, " \t\n"); /* "100 Gbps" */
    text_format(words->word, sizeof words->word, "%.*s", (int)(length < 63 ? length : 63), words->rest);
    words->rest += length;
    if (units_parse_within(words->word, unit, low, high, value, why) == STATUS_OK)
        return STATUS_OK;
    message_prepend(why, "%s: ", what);
    return at_line(STATUS_BAD_INPUT, words->file->path, words->line, why);
}

static status read_count(word_reader *words, const char *what, int low, int high, int *count, message *why)
{
    double value;
    TRY(read_quantity(words, what, UNIT_COUNT, low, high, &value, why));
    *count = (int)value;
    return STATUS_OK;
}

static status read_link(word_reader *words, int node_count, sim_link *link, double *loss, message *why)
{
    TRY(read_count(words, "a link's first node", 0, node_count - 1, &link->a, why));
    TRY(read_count(words, "a link's second node", 0, node_count - 1, &link->b, why));
    TRY(read_quantity(words, "a link's rate", UNIT_RATE, FABRIC_MIN_BPS, FABRIC_MAX_BPS, &link->speed_bps,
                      why));
    TRY(read_quantity(words, "a link's delay", UNIT_TIME, 0, FABRIC_MAX_DELAY_S, &link->delay_s, why));
    TRY(read_quantity(words, "a link's loss", UNIT_NUMBER, 0, 1, loss, why));
    if (link->a == link->b)
        return BAD_LINE(words->file->path, words->line, why, "a link joins node %d to itself", link->a);
    return STATUS_OK;
}

static status read_links(word_reader *words, warnings *noticed, sim_link *links, const sim_network_plan *plan,
                         message *why)
{
    const char *path = words->file->path;
    int lossy_count = 0;
    for (int i = 0; i < plan->link_count; i++) {
        double loss;
        if (!skip_to_word(words))
            return BAD_LINE(path, words->line, why, "the first line declares %d links, and the file holds %d",
                            plan->link_count, i);
        TRY(read_link(words, plan->node_count, &links[i], &loss, why));
        lossy_count += loss > 0;
    }
    message note;
    if (lossy_count > 0) {
        message_set(&note, "%s: the loss rates of %d links are ignored; links here lose nothing", path,
                    lossy_count);
        TRY(warnings_add(noticed, &note, why));
    }
    if (!skip_to_word(words))
        return STATUS_OK;
    const int first_unread_line = words->line;
    int more_links = 0;
    message ignored;
    sim_link link;
    for (double loss; read_link(words, FABRIC_MAX_NODES, &link, &loss, &ignored) == STATUS_OK;)
        more_links++;
    message_set(&note, "%s:%d: what follows the %d declared links is ignored", path, first_unread_line,
                plan->link_count);
    if (more_links > 0)
        message_append(&note, "; the file holds %d", plan->link_count + more_links);
    return warnings_add(noticed, &note, why);
}

/* SimAI's header has five counts and then the GPU's name. */
static bool has_simai_header(word_reader words)
{
    for (int i = 0; i < 5 && skip_to_word(&words); i++)
        words.rest += strspn(words.rest, "0123456789");
    const int line = words.line;
    return skip_to_word(&words) && words.line == line && line == 1 && isalpha((unsigned char)*words.rest);
}

status topology_file_read(const text_file *file, arena *memory, warnings *noticed, sim_network_plan *plan,
                          message *why)
{
    word_reader words = {.file = file, .rest = file->text, .line = 1};
    if (has_simai_header(words))
        return BAD_LINE(file->path, 1, why,
                        "this is a SimAI topology, which is not supported; expected an ns-3 "
                        "topology, which starts with three counts");
    int switch_count;
    TRY(read_count(&words, "the number of nodes", 2, FABRIC_MAX_NODES, &plan->node_count, why));
    TRY(read_count(&words, "the number of switches", 0, plan->node_count - 2, &switch_count, why));
    TRY(read_count(&words, "the number of links", 1, FABRIC_MAX_LINKS, &plan->link_count, why));
    bool *is_switch = ARENA_NEW(memory, bool, plan->node_count);
    sim_link *links = ARENA_NEW(memory, sim_link, plan->link_count);
    if (!is_switch || !links)
        return OUT_OF_MEMORY(why);
    plan->is_switch = is_switch;
    plan->links = links;

    for (int i = 0, id; i < switch_count; i++) {
        TRY(read_count(&words, "a switch's id", 0, plan->node_count - 1, &id, why));
        if (is_switch[id])
            return BAD_LINE(file->path, words.line, why,
                            "switch %d is listed twice; expected %d different ids", id, switch_count);
        is_switch[id] = true;
    }
    return read_links(&words, noticed, links, plan, why);
}
