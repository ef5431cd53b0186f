#include "tuner/cli/alternatives.h"

#include "models/scenario/changes.h"

#include <string.h>
#include <unistd.h>

enum { MAX_ALTERNATIVES = 256 };

/* Cuts the text at its first comma outside brackets, as strsep would. */
static char *next_item(char **rest)
{
    char *item = *rest + strspn(*rest, " "), *end = item;
    for (int depth = 0; *end && (*end != ',' || depth > 0); end++)
        depth += (*end == '[' || *end == '{') - (*end == ']' || *end == '}');
    *rest = *end ? end + 1 : NULL;
    *end = '\0';
    return item;
}

static status add(alternative_list *list, alternative added, arena *memory, message *why)
{
    if (memory->exhausted)
        return OUT_OF_MEMORY(why);
    if (list->count == MAX_ALTERNATIVES)
        return BAD_INPUT(why, "expected at most %d alternatives", MAX_ALTERNATIVES - 1);
    for (const alternative *each = list->items; each < LIST_END(list); each++)
        if (strcmp(each->name, added.name) == 0)
            return BAD_INPUT(why, "two alternatives are named '%.80s'", added.name);
    return LIST_PUSH(memory, list, added) ? STATUS_OK : OUT_OF_MEMORY(why);
}

/* `swept` stands in for the assignment at `place`. */
static alternative alternative_of(const char *name, text_list assignments, int place, const char *swept,
                                  arena *memory)
{
    alternative made = {.name = name};
    for (int i = 0; i < assignments.count && !memory->exhausted; i++) {
        const char *assignment = i == place ? swept : assignments.items[i];
        (void)LIST_PUSH(memory, is_scenario_change(assignment) ? &made.keys : &made.settings, assignment);
    }
    return made;
}

/* Each of the values has the key of the assignment at `place`. */
static status add_sweep(const char *name, text_list assignments, int place, text_list values, arena *memory,
                        alternative_list *list, message *why)
{
    const char *first = assignments.items[place];
    for (int v = -1; v < values.count; v++) {
        const char *swept =
            v < 0 ? first : arena_format(memory, "%.*s=%s", (int)strcspn(first, "="), first, values.items[v]);
        if (!swept)
            return OUT_OF_MEMORY(why);
        const char *own_name = name ? arena_format(memory, "%s:%s", name, swept) : swept;
        TRY(add(list, alternative_of(own_name, assignments, place, swept, memory), memory, why));
    }
    return STATUS_OK;
}

status alternatives_add(const char *text, arena *memory, alternative_list *list, message *why)
{
    const size_t name_length = strcspn(text, ":=");
    const bool is_file = access(text, F_OK) == 0, is_named = text[name_length] == ':' && !is_file;
    const char *name = is_named ? arena_copy_text(memory, text, name_length) : NULL;
    char *rest = arena_format(memory, "%s", text + (is_named ? name_length + 1 : 0));
    if (memory->exhausted)
        return OUT_OF_MEMORY(why);
    if (is_file || (*rest && !strchr(rest, '=')))
        return add(list, (alternative){name ? name : text, .path = rest}, memory, why);

    text_list assignments = {0}, values = {0};
    int swept = -1;
    while (rest) {
        const char *item = next_item(&rest);
        const bool is_value = *item && assignments.count > 0 && item[strcspn(item, "=[{")] != '=';
        if (is_value && swept >= 0 && swept != assignments.count - 1)
            return BAD_INPUT(why, "the alternative '%.80s': only one key may have a list of values", text);
        swept = is_value ? assignments.count - 1 : swept;
        if (!LIST_PUSH(memory, is_value ? &values : &assignments, item))
            return OUT_OF_MEMORY(why);
    }
    return swept >= 0
               ? add_sweep(name, assignments, swept, values, memory, list, why)
               : add(list, alternative_of(name ? name : text, assignments, -1, NULL, memory), memory, why);
}
