#include "models/readers/topology/topology_file.h"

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

static status read_links(word_reader *words, reading *found, sim_link *links, const sim_network_plan *plan,
                         message *why)
{
    const char *path = words->file->path;
    int lossy_count = 0;
    for (int i = 0; i < plan->link_count; i++) {
        double loss;
        if (!skip_to_word(words) || !isdigit((unsigned char)*words->rest))
            return BAD_LINE(path, words->line, why, "the first line declares %d links, and the file holds %d",
                            plan->link_count, i);
        TRY(read_link(words, plan->node_count, &links[i], &loss, why));
        lossy_count += loss > 0;
    }
    if (lossy_count > 0)
        warnings_note(&found->noticed, "%s: the loss rates of %d links are ignored; links here lose nothing",
                      path, lossy_count);
    if (!skip_to_word(words))
        return STATUS_OK;

    const int first_unread_line = words->line;
    int held = plan->link_count;
    message note, ignored;
    sim_link link;
    for (double loss; read_link(words, FABRIC_MAX_NODES, &link, &loss, &ignored) == STATUS_OK;)
        held++;
    message_set(&note, "%s:%d: what follows the %d declared links is ignored", path, first_unread_line,
                plan->link_count);
    if (held > plan->link_count)
        message_append(&note, "; the file holds %d", held);
    return warnings_add(&found->noticed, &note, why);
}

static word_reader words_of(const text_file *file)
{
    return (word_reader){.file = file, .rest = file->text, .line = 1};
}

/* How many whole numbers the file begins with, up to `most`. */
static int pass_counts(word_reader *words, int most)
{
    int count = 0;
    for (size_t digits;
         count < most && skip_to_word(words) && (digits = strspn(words->rest, "0123456789")) > 0 &&
         isspace((unsigned char)words->rest[digits]);
         count++)
        words->rest += digits;
    return count;
}

static bool is_simai(const text_file *file)
{
    word_reader words = words_of(file);
    (void)skip_to_word(&words);
    const int line = words.line;
    return pass_counts(&words, 5) == 5 && skip_to_word(&words) && words.line == line &&
           isalpha((unsigned char)*words.rest);
}

/* The ids and the first link's ends are followed by a rate. */
static bool is_ns3(const text_file *file)
{
    word_reader words = words_of(file);
    if (pass_counts(&words, INT32_MAX) < 5)
        return false;
    const char *unit = words.rest + strspn(words.rest, "0123456789.");
    return unit[0] && strchr("KMGTkmgt", unit[0]) &&
           (tolower((unsigned char)unit[1]) == 'b' || isspace((unsigned char)unit[1]));
}

static status read_header(word_reader *words, sim_network_plan *plan, topology_servers *servers,
                          int *nvswitch_count, int *switch_count, message *why)
{
    const bool has_servers = is_simai(words->file);
    TRY(read_count(words, "the number of nodes", 2, FABRIC_MAX_NODES, &plan->node_count, why));
    if (has_servers) {
        TRY(read_count(words, "the number of GPUs in a server", 1, 1024, &servers->gpus_per_server, why));
        TRY(read_count(words, "the number of NVSwitches", 0, plan->node_count - 2, nvswitch_count, why));
    }
    TRY(read_count(words, "the number of switches", 0, plan->node_count - 2 - *nvswitch_count, switch_count,
                   why));
    TRY(read_count(words, "the number of links", 1, FABRIC_MAX_LINKS, &plan->link_count, why));
    if (has_servers && skip_to_word(words))
        words->rest += strcspn(words->rest, " \t\n"); /* the GPU's type */
    return STATUS_OK;
}

static void describe_rates(const sim_network_plan *plan, reading *found)
{
    double *speeds_bps = ARENA_NEW(found->noticed.memory, double, plan->link_count);
    for (int i = 0; speeds_bps && i < plan->link_count; i++)
        speeds_bps[i] = plan->links[i].speed_bps;
    if (speeds_bps)
        reading_rates(found, speeds_bps, plan->link_count);
}

/* A collective waits for its slowest GPU, so that one's NVLink counts for all. */
static void take_out_nvlinks(const char *path, const bool *is_nvswitch, sim_link *links,
                             sim_network_plan *plan, topology_servers *servers, reading *found)
{
    int kept = 0;
    double fastest_bps = 0;
    for (const sim_link *link = links; link < links + plan->link_count; link++) {
        if (!is_nvswitch[link->a] && !is_nvswitch[link->b]) {
            links[kept++] = *link;
            continue;
        }
        servers->nvlink_bps =
            servers->nvlink_bps > 0 ? lesser(servers->nvlink_bps, link->speed_bps) : link->speed_bps;
        fastest_bps = greater(fastest_bps, link->speed_bps);
    }
    plan->link_count = kept;
    if (fastest_bps > 0)
        reading_number(found, "nvlink_bps", UNIT_RATE, servers->nvlink_bps);
    if (fastest_bps > servers->nvlink_bps)
        warnings_note(&found->noticed,
                      "%s: its NVLinks differ, and all are taken to be as slow as the slowest", path);
}

status topology_file_read(const text_file *file, reading *found, sim_network_plan *plan,
                          topology_servers *servers, message *why)
{
    word_reader words = words_of(file);
    arena *memory = found->noticed.memory;
    int nvswitch_count = 0, switch_count;
    *servers = (topology_servers){0};
    TRY(read_header(&words, plan, servers, &nvswitch_count, &switch_count, why));
    bool *is_switch = ARENA_NEW(memory, bool, plan->node_count),
         *is_nvswitch = ARENA_NEW(memory, bool, plan->node_count);
    sim_link *links = ARENA_NEW(memory, sim_link, plan->link_count);
    if (!is_switch || !is_nvswitch || !links)
        return OUT_OF_MEMORY(why);
    plan->is_switch = is_switch;
    plan->links = links;
    for (int i = 0, id; i < nvswitch_count + switch_count; i++) {
        TRY(read_count(&words, "a switch's id", 0, plan->node_count - 1, &id, why));
        if (is_switch[id])
            return BAD_LINE(file->path, words.line, why,
                            "switch %d is listed twice; expected %d different ids", id,
                            nvswitch_count + switch_count);
        is_switch[id] = true;
        is_nvswitch[id] = i < nvswitch_count;
    }
    TRY(read_links(&words, found, links, plan, why));

    reading_number(found, "hosts", UNIT_COUNT, plan->node_count - nvswitch_count - switch_count);
    reading_number(found, "switches", UNIT_COUNT, switch_count);
    reading_number(found, "links", UNIT_COUNT, plan->link_count);
    describe_rates(plan, found);
    if (servers->gpus_per_server > 0) {
        reading_number(found, "gpus_per_server", UNIT_COUNT, servers->gpus_per_server);
        reading_number(found, "nvswitches", UNIT_COUNT, nvswitch_count);
    }
    take_out_nvlinks(file->path, is_nvswitch, links, plan, servers, found);
    return STATUS_OK;
}

static status describe(const text_file *file, reading *found, message *why)
{
    return topology_file_read(file, found, &(sim_network_plan){0}, &(topology_servers){0}, why);
}

const file_format ns3_topology_format = {"ns3-topology", "an ns-3 topology", ROLE_FABRIC, is_ns3, describe};
const file_format simai_topology_format = {"simai-topology", "a SimAI topology", ROLE_FABRIC, is_simai,
                                           describe};
