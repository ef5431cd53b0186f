#include "models/scenario/changes.h"

#include <stdlib.h>
#include <string.h>

/* It has no folder, so files that a change names are looked for from the working one. */
static const char SOURCE[] = CHANGE_SOURCE;

bool is_scenario_change(const char *text)
{
    char section[16];
    const size_t length = strcspn(text, ".=");
    text_format(section, sizeof section, "%.*s", (int)lesser((double)length, sizeof section), text);
    return text[length] == '.' &&
           names_find(KEYS("fabric", "workload", "workloads", "settings", "tune", "adapt", "calibration"),
                      section) >= 0;
}

static int find_child(const document_node *parent, const char *key)
{
    for (int i = 0; i < parent->children.count; i++) {
        const document_node *child = &parent->children.items[i];
        const document_node *name =
            parent->kind == NODE_LIST && child->kind == NODE_MAP ? document_find(child, "name") : NULL;
        if (parent->kind == NODE_MAP ? child == document_find(parent, key)
                                     : name && strcmp(name->text, key) == 0)
            return i;
    }
    char *end;
    const long place = strtol(key, &end, 10);
    return parent->kind == NODE_LIST && end > key && !*end && place >= 0 && place < parent->children.count
               ? (int)place
               : -1;
}

/* The parent gets children of its own first, since an alias may share them. */
static status step_into(document_node *parent, const char *key, arena *memory, document_node **child,
                        message *why)
{
    if (parent->kind == NODE_TEXT && *parent->text)
        return BAD_INPUT(why, "%s is a single value, and has no key '%.40s'", parent->key, key);
    parent->kind = parent->kind == NODE_TEXT ? NODE_MAP : parent->kind;
    const int count = parent->children.count, found = find_child(parent, key);
    if (found < 0 && parent->kind == NODE_LIST)
        return BAD_INPUT(why, "%s has no item '%.40s'; expected its name, or a number from 0 to %d",
                         parent->key, key, count - 1);
    document_node *own = ARENA_NEW(memory, document_node, count + 1);
    if (!own)
        return OUT_OF_MEMORY(why);
    for (int i = 0; i < count; i++)
        own[i] = parent->children.items[i];
    own[count] = (document_node){.path = SOURCE, .line = 1, .key = key, .text = ""};
    parent->children.items = own;
    parent->children.count = parent->children.capacity = count + (found < 0);
    *child = &own[found < 0 ? count : found];
    return STATUS_OK;
}

static status apply(const char *change, arena *memory, document_node *root, message *why)
{
    char *value = arena_copy_text(memory, change, strlen(change)), *path = strsep(&value, "=");
    if (!path)
        return OUT_OF_MEMORY(why);
    if (!value || strpbrk(value, "\r\n"))
        return BAD_INPUT(why, "expected KEY=VALUE on one line, found '%.80s'", change);
    document_node *parent = root, *node = root, parsed;
    for (const char *key; (key = strsep(&path, ".")) != NULL;) {
        parent = node;
        TRY(step_into(parent, key, memory, &node, why));
    }
    if (!*value) {
        memmove(node, node + 1,
                (size_t)(parent->children.items + --parent->children.count - node) * sizeof *node);
        return STATUS_OK;
    }
    const text_file text = {.path = SOURCE, arena_format(memory, "value: %s\n", value)};
    if (!text.text)
        return OUT_OF_MEMORY(why);
    TRY(document_parse(&text, memory, &parsed, why));
    const char *key = node->key;
    *node = parsed.children.items[0];
    node->key = key;
    for (int i = 0; node->kind == NODE_LIST && i < node->children.count; i++)
        node->children.items[i].key = key;
    return STATUS_OK;
}

status change_apply(const char *change, arena *memory, document_node *root, message *why)
{
    const status code = apply(change, memory, root, why);
    if (code == STATUS_BAD_INPUT && strncmp(why->text, SOURCE, strlen(SOURCE)) != 0)
        message_prepend(why, "%s: ", SOURCE);
    return code;
}

void change_drop_line(message *text)
{
    if (strncmp(text->text, CHANGE_SOURCE ":", sizeof SOURCE) != 0)
        return;
    char *line = text->text + sizeof SOURCE;
    const size_t digits = strspn(line, "0123456789");
    if (digits > 0 && line[digits] == ':')
        memmove(line, line + digits + 1, strlen(line + digits + 1) + 1);
}
