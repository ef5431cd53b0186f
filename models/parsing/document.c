#include "models/parsing/document.h"

#include "models/parsing/names.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <yaml.h>

enum { MAX_ANCHORS = 1024, MAX_KEYS = 1 << 16, NOTED_DEPTH = 3 };

typedef struct {
    const char *name;
    document_node node;
} anchor;

typedef struct {
    yaml_parser_t parser;
    yaml_event_t event; /* the current one */
    const text_file *file;
    arena *memory;
    LIST_OF(anchor) anchors;
} tree_builder;

/* ---- Parsing ---- */

static status next_event(tree_builder *builder, message *why)
{
    yaml_event_delete(&builder->event);
    if (yaml_parser_parse(&builder->parser, &builder->event))
        return STATUS_OK;
    const yaml_parser_t *parser = &builder->parser;
    if (parser->error == YAML_MEMORY_ERROR || !parser->problem)
        return OUT_OF_MEMORY(why);
    const int line = parser->error == YAML_READER_ERROR ? line_at(builder->file->text, parser->problem_offset)
                                                        : (int)parser->problem_mark.line + 1;
    line_cursor cursor = lines_of(builder->file);
    while (cursor.number < line && lines_next(&cursor)) {
    }
    const bool has_tab = cursor.start && memchr(cursor.start, '\t', cursor.length);
    return BAD_LINE(builder->file->path, line, why, "not valid YAML: %s%s%s%s", parser->problem,
                    parser->context ? " " : "", parser->context ? parser->context : "",
                    has_tab ? "; indent with spaces, not tabs" : "");
}

static status read_node(tree_builder *builder, const char *key, int depth, document_node *node, message *why);

static status read_entry(tree_builder *builder, const document_node *map, int depth, document_node *value,
                         message *why)
{
    document_node key;
    TRY(read_node(builder, map->key, depth, &key, why));
    if (key.kind != NODE_TEXT)
        return BAD_LINE(key.path, key.line, why, "expected a plain word as a key");
    if (map->children.count == MAX_KEYS)
        return BAD_LINE(key.path, key.line, why, "more than %d keys in one section", MAX_KEYS);
    TRY(next_event(builder, why));
    TRY(read_node(builder, key.text, depth, value, why));
    value->key = key.text;
    value->line = key.line;
    return STATUS_OK;
}

static int by_key_and_line(const void *a, const void *b)
{
    const document_node *own = a, *other = b;
    const int order = strcasecmp(own->key, other->key);
    return order != 0 ? order : own->line - other->line;
}

static status check_keys_differ(const document_node *map, message *why)
{
    const size_t count = (size_t)map->children.count;
    if (count < 2)
        return STATUS_OK;
    document_node *sorted = calloc(count, sizeof *sorted);
    if (!sorted)
        return OUT_OF_MEMORY(why);
    qsort(memcpy(sorted, map->children.items, count * sizeof *sorted), count, sizeof *sorted,
          by_key_and_line);
    status code = STATUS_OK;
    for (const document_node *each = sorted + 1; each < sorted + count && code == STATUS_OK; each++)
        if (strcasecmp(each->key, each[-1].key) == 0)
            code = BAD_LINE(each->path, each->line, why, "'%.80s' is given twice; it is on line %d too",
                            each->key, each[-1].line);
    free(sorted);
    return code;
}

static status read_children(tree_builder *builder, int depth, document_node *parent, message *why)
{
    if (depth > DOCUMENT_MAX_DEPTH)
        return BAD_LINE(parent->path, parent->line, why, "nested more than %d deep", DOCUMENT_MAX_DEPTH);
    for (;;) {
        TRY(next_event(builder, why));
        if (builder->event.type == YAML_SEQUENCE_END_EVENT || builder->event.type == YAML_MAPPING_END_EVENT)
            return parent->kind == NODE_MAP ? check_keys_differ(parent, why) : STATUS_OK;
        document_node child;
        TRY(parent->kind == NODE_MAP ? read_entry(builder, parent, depth, &child, why)
                                     : read_node(builder, parent->key, depth, &child, why));
        if (!LIST_PUSH(builder->memory, &parent->children, child))
            return OUT_OF_MEMORY(why);
    }
}

static status follow_alias(const tree_builder *builder, document_node *node, message *why)
{
    const char *name = (const char *)builder->event.data.alias.anchor;
    for (int i = builder->anchors.count - 1; i >= 0; i--) {
        if (strcmp(builder->anchors.items[i].name, name) == 0) {
            *node = builder->anchors.items[i].node;
            return STATUS_OK;
        }
    }
    return BAD_LINE(node->path, node->line, why, "the alias *%.80s has no anchor before it", name);
}

static status read_node(tree_builder *builder, const char *key, int depth, document_node *node, message *why)
{
    const yaml_event_t *event = &builder->event;
    *node = (document_node){
        .path = builder->file->path, .line = (int)event->start_mark.line + 1, .key = key, .text = ""};
    if (event->type == YAML_ALIAS_EVENT)
        return follow_alias(builder, node, why);

    const yaml_char_t *mark = event->type == YAML_SCALAR_EVENT           ? event->data.scalar.anchor
                              : event->type == YAML_SEQUENCE_START_EVENT ? event->data.sequence_start.anchor
                                                                         : event->data.mapping_start.anchor;
    const char *name =
        mark ? arena_copy_text(builder->memory, (const char *)mark, strlen((const char *)mark)) : NULL;
    if (event->type == YAML_SCALAR_EVENT) {
        node->text = arena_copy_text(builder->memory, (const char *)event->data.scalar.value,
                                     event->data.scalar.length);
    } else {
        node->kind = event->type == YAML_SEQUENCE_START_EVENT ? NODE_LIST : NODE_MAP;
        TRY(read_children(builder, depth + 1, node, why));
    }
    if (name && builder->anchors.count == MAX_ANCHORS)
        return BAD_LINE(node->path, node->line, why, "more than %d anchors", MAX_ANCHORS);
    if (!node->text || builder->memory->exhausted ||
        (name && !LIST_PUSH(builder->memory, &builder->anchors, (anchor){name, *node})))
        return OUT_OF_MEMORY(why);
    return STATUS_OK;
}

static status read_document(tree_builder *builder, document_node *root, message *why)
{
    const char *path = builder->file->path;
    TRY(next_event(builder, why));
    TRY(next_event(builder, why));
    if (builder->event.type != YAML_DOCUMENT_START_EVENT)
        return BAD_LINE(path, 1, why, "the file is empty; expected YAML of the form 'key: value'");
    TRY(next_event(builder, why));
    TRY(read_node(builder, NULL, 0, root, why));
    TRY(next_event(builder, why));
    TRY(next_event(builder, why));
    if (builder->event.type != YAML_STREAM_END_EVENT)
        return BAD_LINE(path, (int)builder->event.start_mark.line + 1, why,
                        "a second YAML document starts here; expected only one");
    return STATUS_OK;
}

status document_parse_any(const text_file *file, arena *memory, document_node *root, message *why)
{
    tree_builder builder = {.file = file, .memory = memory};
    if (!yaml_parser_initialize(&builder.parser))
        return OUT_OF_MEMORY(why);
    yaml_parser_set_input_string(&builder.parser, (const unsigned char *)file->text, strlen(file->text));
    const status code = read_document(&builder, root, why);
    yaml_event_delete(&builder.event);
    yaml_parser_delete(&builder.parser);
    return code;
}

status document_parse(const text_file *file, arena *memory, document_node *root, message *why)
{
    TRY(document_parse_any(file, memory, root, why));
    return root->kind == NODE_MAP
               ? STATUS_OK
               : BAD_LINE(file->path, root->line, why, "expected YAML of the form 'key: value'");
}

/* ---- The ledger ---- */

static const char *section_name(ledger *notes, const char *outer, const char *key)
{
    message name;
    message_set(&name, "%s%s%s", outer ? outer : "", outer ? "." : "", key);
    return arena_copy_text(notes->memory, name.text, strlen(name.text));
}

static void name_sections(document_node *map, ledger *notes, const char *name, int depth)
{
    map->notes = notes;
    map->section = name;
    for (document_node *child = map->children.items; depth > 0 && child < LIST_END(&map->children); child++) {
        char number[16];
        text_format(number, sizeof number, "%d", (int)(child - map->children.items));
        if (child->kind != NODE_LIST || !name)
            name_sections(child, notes,
                          section_name(notes, name, map->kind == NODE_MAP ? child->key : number), depth - 1);
    }
}

void document_keep_ledger(document_node *root, ledger *notes)
{
    name_sections(root, notes, NULL, NOTED_DEPTH);
}

const document_node *document_section(const document_node *map, const char *key)
{
    const document_node *found = document_find(map, key);
    document_node *empty =
        found || !map || !map->notes ? NULL : ARENA_NEW(map->notes->memory, document_node, 1);
    if (!empty)
        return found;
    *empty = (document_node){.kind = NODE_MAP,
                             .path = map->path,
                             .line = map->line,
                             .key = key,
                             .text = "",
                             .notes = map->notes,
                             .section = section_name(map->notes, map->section, key)};
    return empty;
}

void document_note(const document_node *map, const char *key, const char *value, const char *origin)
{
    const document_node *given = document_find(map, key);
    if (!map || !map->notes || !map->section)
        return;
    if (origin || !given)
        ledger_note(map->notes, map->section, key, value, "%s", origin ? origin : "default");
    else
        ledger_note(map->notes, map->section, key, value, "%s:%d", given->path, given->line);
}

/* ---- Reading ---- */

const document_node *document_find(const document_node *map, const char *key)
{
    for (int i = 0; map && map->kind == NODE_MAP && i < map->children.count; i++)
        if (strcasecmp(map->children.items[i].key, key) == 0)
            return &map->children.items[i];
    return NULL;
}

status document_blame(status code, const document_node *node, message *why)
{
    if (code == STATUS_BAD_INPUT && node->key)
        message_prepend(why, "%.80s: ", node->key);
    return at_line(code, node->path, node->line, why);
}

status document_expect(const document_node *node, node_kind kind, message *why)
{
    static const char *const descriptions[] = {"a single value", "a list", "keys and values"};
    const bool is_empty = node->kind == NODE_TEXT && node->text[0] == '\0';
    if (is_empty ? kind == NODE_MAP : node->kind == kind)
        return STATUS_OK;
    return BAD_NODE(node, why, "expected %s, found %s", descriptions[kind],
                    is_empty ? "nothing" : descriptions[node->kind]);
}

status document_check_keys(const document_node *map, const char *const *keys, message *why)
{
    if (!map)
        return STATUS_OK;
    TRY(document_expect(map, NODE_MAP, why));
    for (int i = 0, index; i < map->children.count; i++) {
        const document_node *child = &map->children.items[i];
        TRY(at_line(names_choose(keys, child->key, "key", &index, why), child->path, child->line, why));
    }
    return STATUS_OK;
}

status document_require(const document_node *map, const char *const *keys, message *why)
{
    for (; *keys; keys++)
        if (!document_find(map, *keys))
            return BAD_NODE(map, why, "expected the key '%s', which has no default", *keys);
    return STATUS_OK;
}

status document_forbid(const document_node *map, const char *const *keys, const char *reason, message *why)
{
    for (; *keys; keys++) {
        const document_node *found = document_find(map, *keys);
        if (found)
            return BAD_NODE(found, why, "%s", reason);
    }
    return STATUS_OK;
}

status document_text(const document_node *map, const char *key, const char **text, message *why)
{
    const document_node *node = document_find(map, key);
    if (node) {
        TRY(document_expect(node, NODE_TEXT, why));
        *text = node->text;
    }
    if (*text)
        document_note(map, key, *text, NULL);
    return STATUS_OK;
}

status document_quantity(const document_node *map, const char *key, unit_kind unit, double low, double high,
                         double *value, message *why)
{
    const char *text = NULL;
    TRY(document_text(map, key, &text, why));
    if (text)
        TRY(document_blame(units_parse_within(text, unit, low, high, value, why), document_find(map, key),
                           why));
    if (map && map->notes && *value >= low && *value <= high)
        document_note(map, key, units_exact(*value, unit).text, NULL);
    return STATUS_OK;
}

status document_count(const document_node *map, const char *key, int low, int high, int *value, message *why)
{
    double count = *value;
    TRY(document_quantity(map, key, UNIT_COUNT, low, high, &count, why));
    *value = (int)count;
    return STATUS_OK;
}

status document_bounds(const document_node *map, const char *key, unit_kind unit, double low, double high,
                       interval *bounds, message *why)
{
    const document_node *given = document_find(map, key);
    const document_items ends = document_as_list(given);
    double read[2] = {0};
    if (given && (ends.count < 1 || ends.count > 2))
        return BAD_NODE(given, why, "expected one value, or [SMALLEST, LARGEST]");
    for (int i = 0; i < ends.count; i++) {
        TRY(document_expect(&ends.items[i], NODE_TEXT, why));
        TRY(document_blame(units_parse_within(ends.items[i].text, unit, low, high, &read[i], why), given,
                           why));
    }
    if (given)
        *bounds = (interval){read[0], read[ends.count - 1]};
    message text;
    message_set(&text, "[%s, %s]", units_exact(bounds->low, unit).text, units_exact(bounds->high, unit).text);
    document_note(map, key, text.text, NULL);
    return bounds->low <= bounds->high ? STATUS_OK : BAD_NODE(given, why, "expected the smallest first");
}

status document_choice(const document_node *map, const char *key, const char *const *names, int *index,
                       message *why)
{
    const char *text = NULL;
    TRY(document_text(map, key, &text, why));
    if (text)
        TRY(document_blame(names_choose(names, text, "choice", index, why), document_find(map, key), why));
    if (*index >= 0)
        document_note(map, key, names[*index], NULL);
    return STATUS_OK;
}

status document_read_file(const document_node *node, file_set *files, text_file *file, message *why)
{
    TRY(document_expect(node, NODE_TEXT, why));
    return document_blame(files_read(files, node->path, node->text, file, why), node, why);
}

document_items document_as_list(const document_node *node)
{
    if (!node)
        return (document_items){NULL, 0};
    return node->kind == NODE_LIST ? (document_items){node->children.items, node->children.count}
                                   : (document_items){node, 1};
}
