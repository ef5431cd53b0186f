#include "models/readers/topology/lldp_text.h"

#include "models/readers/topology/lldp_json.h"

#include <ctype.h>
#include <string.h>

enum { MAX_HEADINGS = 5, NO_COLUMN = -1 };

/* The local port comes first, and the neighbour's port follows its name. */
typedef struct {
    const char *headings[MAX_HEADINGS + 1];
    int name_column, speed_column, description_column;
    const char *system;
} table_layout;

static const table_layout layouts[] = {
    {{"LocalPort", "RemoteDevice", "RemotePortID", "Capability", "RemotePortDescr"},
     1,
     NO_COLUMN,
     4,
     "sonic"},
    {{"Port", "Neighbor Device ID", "Neighbor Port ID", "TTL"}, 1, NO_COLUMN, NO_COLUMN, "eos"},
    {{"Interface", "Speed", "Type", "Remote Host", "Remote Port"}, 3, 1, NO_COLUMN, "cumulus"},
    {{"LocalPort", "Speed", "Mode", "RemoteHost", "RemotePort"}, 3, 1, NO_COLUMN, "cumulus"},
};

typedef struct {
    const text_file *file;
    lldp_survey *survey;
    lldp_owner owner;
    bool has_reported, follows_rule;
    const table_layout *layout; /* of the table under way, or NULL */
    size_t starts[MAX_HEADINGS];
    lldp_neighbour block; /* of lldpctl's, under way */
} lldp_walk;

/* ---- Whose they are ---- */

/* A factory name in a prompt says less than a name above it, and cannot tell two switches apart. */
static void take_owner(lldp_walk *walk, const lldp_owner *named)
{
    const bool says_nothing = cabling_is_factory_name(named->name) &&
                              (!walk->has_reported || strcasecmp(named->name, walk->owner.name) == 0);
    walk->layout = NULL;
    if (says_nothing)
        return;
    walk->owner = *named;
    walk->has_reported = false;
}

static status begin_report(lldp_walk *walk, const char *system, message *why)
{
    arena *memory = walk->survey->cabled->found->noticed.memory;
    if (walk->has_reported && cabling_is_factory_name(walk->owner.name))
        return BAD_INPUT(
            why,
            "more neighbours begin here under the factory name '%s'; put a line such as '### leaf2' above each switch's",
            walk->owner.name);
    if (walk->has_reported)
        return BAD_INPUT(
            why, "more neighbours begin here, and no prompt or line such as '### leaf2' says whose they are");
    walk->has_reported = true;
    const lldp_reporter added = {arena_format(memory, "%s", walk->owner.name),
                                 walk->owner.is_sure ? NULL : walk->file->path};
    cabling_declare(walk->survey->cabled,
                    (cabled_device){walk->owner.name, *system ? DEVICE_SWITCH : DEVICE_UNSTATED, system, ""});
    return added.name && LIST_PUSH(memory, &walk->survey->reporters, added) ? STATUS_OK : OUT_OF_MEMORY(why);
}

/* ---- Tables ---- */

/* Past the heading's words, however they are spaced; or NULL. */
static const char *pass_heading(const char *at, const char *heading)
{
    for (; *heading; heading++)
        if (*heading == ' ')
            at += strspn(at, " \t");
        else if (tolower((unsigned char)*at++) != tolower((unsigned char)*heading))
            return NULL;
    return at;
}

static const table_layout *layout_of(const char *line, size_t *starts)
{
    for (const table_layout *layout = layouts; layout < layouts + COUNT_OF(layouts); layout++) {
        const char *at = line;
        for (int column = 0; at && layout->headings[column]; column++) {
            at += strspn(at, " \t");
            starts[column] = (size_t)(at - line);
            at = pass_heading(at, layout->headings[column]);
        }
        if (at)
            return layout;
    }
    return NULL;
}

/* Only the columns' places show an empty cell, or one with a space. */
static bool is_aligned(const lldp_walk *walk, const char *line)
{
    const size_t length = strlen(line);
    for (int column = 1; walk->layout->headings[column]; column++)
        if (walk->starts[column] <= length && line[walk->starts[column] - 1] != ' ')
            return false;
    return strstr(line, "  ") && !strchr(line, '\t');
}

static void split_row(const lldp_walk *walk, char *line, const char **cells)
{
    const bool by_place = is_aligned(walk, line);
    char *const end = line + strlen(line), *rest = line;
    for (int column = 0; walk->layout->headings[column]; column++) {
        const bool is_last = !walk->layout->headings[column + 1];
        char *stop = by_place && !is_last ? line + walk->starts[column + 1] - 1 : end, *cell = rest;
        stop = stop < end ? stop : end;
        while (cell < stop && isspace((unsigned char)*cell))
            cell++;
        stop = by_place ? stop : cell + strcspn(cell, " \t");
        rest = stop + (stop < end);
        while (stop > cell && isspace((unsigned char)stop[-1]))
            stop--;
        *stop = '\0';
        cells[column] = cell;
    }
}

/* Rules, footers and notes have no port in their first cell. */
static status take_row(lldp_walk *walk, char *line, message *why)
{
    const table_layout *layout = walk->layout;
    const char *cells[MAX_HEADINGS] = {"", "", "", "", ""};
    lldp_neighbour seen = {0};
    split_row(walk, line, cells);
    if (!isalpha((unsigned char)*cells[0]) || !strpbrk(cells[0], "0123456789") || strpbrk(cells[0], " @#>$"))
        return STATUS_OK;
    const bool has_speed =
        layout->speed_column != NO_COLUMN && isdigit((unsigned char)*cells[layout->speed_column]);
    SET_TEXT(seen.local_port, "%s", cells[0]);
    SET_TEXT(seen.speed, "%s", has_speed ? cells[layout->speed_column] : "");
    SET_TEXT(seen.name, "%s", cells[layout->name_column]);
    SET_TEXT(seen.port, "%s", cells[layout->name_column + 1]);
    SET_TEXT(seen.description, "%s",
             layout->description_column != NO_COLUMN ? cells[layout->description_column] : "");
    return lldp_add(walk->survey, walk->owner.name, seen, why);
}

/* ---- lldpctl's blocks ---- */

/* What follows "key:", or NULL. */
static const char *value_of(const char *line, const char *key)
{
    const char *rest = pass_heading(line + strspn(line, " \t"), key);
    return rest && *rest == ':' ? rest + 1 + strspn(rest + 1, " \t") : NULL;
}

/* An id follows its type, as in "ifname swp7". */
static const char *past_type(const char *id)
{
    const char *gap = id + strcspn(id, " \t");
    return *gap ? gap + strspn(gap, " \t") : id;
}

static bool begins_block(const char *line)
{
    return value_of(line, "Interface") && strcasestr(line, "via:");
}

static status end_block(lldp_walk *walk, message *why)
{
    const lldp_neighbour seen = walk->block;
    walk->block = (lldp_neighbour){0};
    return lldp_add(walk->survey, walk->owner.name, seen, why);
}

static void take_block_line(lldp_neighbour *block, const char *line)
{
    if (begins_block(line))
        SET_TEXT(block->local_port, "%.*s", (int)strcspn(value_of(line, "Interface"), ", \t"),
                 value_of(line, "Interface"));
    else if (value_of(line, "SysName"))
        SET_TEXT(block->name, "%s", value_of(line, "SysName"));
    else if (value_of(line, "ChassisID"))
        SET_TEXT(block->chassis, "%s", past_type(value_of(line, "ChassisID")));
    else if (value_of(line, "PortID"))
        SET_TEXT(block->port, "%s", past_type(value_of(line, "PortID")));
    else if (value_of(line, "PortDescr"))
        SET_TEXT(block->description, "%s", value_of(line, "PortDescr"));
}

/* ---- The file ---- */

void lldp_copy_line(const char *start, size_t length, char *line)
{
    length = length < LLDP_LINE_BYTES ? length : LLDP_LINE_BYTES - 1;
    while (length > 0 && isspace((unsigned char)start[length - 1]))
        length--;
    memcpy(line, start, length);
    line[length] = '\0';
}

bool lldp_is_heading(const char *line)
{
    size_t starts[MAX_HEADINGS];
    return layout_of(line, starts) || begins_block(line);
}

static status take_line(lldp_walk *walk, char *line, const char *following, message *why)
{
    size_t starts[MAX_HEADINGS];
    lldp_owner named;
    const table_layout *layout = layout_of(line, starts);
    const bool is_ruled = strspn(line, "-") >= 3 && line[strspn(line, "- \t")] == '\0';
    const bool names_owner =
        lldp_names_owner(line, walk->follows_rule && strncmp(following, "---", 3) == 0, &named);
    walk->follows_rule = is_ruled;
    if (names_owner || begins_block(line) ||
        (*line && !isspace((unsigned char)*line) && (is_ruled || strpbrk(line, "#>$="))))
        TRY(end_block(walk, why));
    if (names_owner) {
        take_owner(walk, &named);
        return STATUS_OK;
    }
    if (layout) {
        walk->layout = layout;
        memcpy(walk->starts, starts, sizeof starts);
        return begin_report(walk, layout->system, why);
    }
    if (strncasecmp(line, "LLDP neighbors:", strlen("LLDP neighbors:")) == 0 ||
        (begins_block(line) && !walk->has_reported))
        TRY(begin_report(walk, "", why));
    take_block_line(&walk->block, line);
    return walk->layout ? take_row(walk, line, why) : STATUS_OK;
}

status lldp_read_text(const text_file *file, lldp_owner owner, lldp_survey *survey, message *why)
{
    lldp_walk walk = {.file = file, .survey = survey, .owner = owner};
    const char *end = file->text + strlen(file->text);
    char line[LLDP_LINE_BYTES];
    bool follows_object = false;
    for (line_cursor cursor = lines_of(file); lines_next(&cursor);) {
        const char *start = cursor.start + strspn(cursor.start, " \t");
        const bool begins_json = *start == '{' && (follows_object || !walk.has_reported);
        lldp_copy_line(cursor.start, cursor.length, line);
        follows_object = *line ? line[strlen(line) - 1] == '}' : follows_object;
        TRY(at_line(begins_json ? begin_report(&walk, "", why) : take_line(&walk, line, cursor.rest, why),
                    file->path, cursor.number, why));
        if (begins_json)
            TRY(lldp_read_json(file, start, (size_t)(end - start), walk.owner.name, survey, why));
    }
    return in_file(end_block(&walk, why), file->path, why);
}
