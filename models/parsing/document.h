/* A YAML file as a tree, and typed reading from it. Every refusal names the file, the line and the key. */
#pragma once

#include "common/units.h"
#include "models/parsing/files.h"
#include "models/parsing/ledger.h"
#include "models/parsing/names.h"

enum { DOCUMENT_MAX_DEPTH = 32 };

typedef enum { NODE_TEXT, NODE_LIST, NODE_MAP } node_kind;

typedef struct document_node {
    node_kind kind;
    const char *path;
    int line;
    const char *key;  /* its own in a map; its list's in a list */
    const char *text; /* "" for an empty value, which also passes for an empty map */
    LIST_OF(struct document_node) children;
    ledger *notes;       /* where typed reads from this map are noted, or NULL */
    const char *section; /* its name there */
} document_node;

/* An alias shares its anchor's children, so nothing is ever expanded. */
status document_parse_any(const text_file *file, arena *memory, document_node *root, message *why);

/* The root must be a map. */
status document_parse(const text_file *file, arena *memory, document_node *root, message *why);

/* NULL if `map` is NULL or lacks the key. */
const document_node *document_find(const document_node *map, const char *key);

/* From now on, typed reads from the root's sections note their values, given or not. */
void document_keep_ledger(document_node *root, ledger *notes);

/* The map under the key, or an empty one if there is none, so that its defaults are noted too. NULL if memory
 * runs out, which the typed reads take for an empty map as well. */
const document_node *document_section(const document_node *map, const char *key);

/* Notes a value that did not come from the map's own key. */
void document_note(const document_node *map, const char *key, const char *value, const char *origin);

/* Says where: "path:line: key: message". Passes the status on. */
status document_blame(status code, const document_node *node, message *why);

#define BAD_NODE(node, why, ...) \
    (message_set(why, __VA_ARGS__), (void)document_blame(STATUS_BAD_INPUT, node, why), STATUS_BAD_INPUT)

status document_expect(const document_node *node, node_kind kind, message *why);

/* The node is NULL, or a map with keys from the NULL-ended list only. */
status document_check_keys(const document_node *map, const char *const *keys, message *why);

/* Refuses a map that lacks one of the keys, or that has one of them, for the reason given. */
status document_require(const document_node *map, const char *const *keys, message *why);
status document_forbid(const document_node *map, const char *const *keys, const char *reason, message *why);

/* These leave the value as it is, its default, when the key is absent. */
status document_quantity(const document_node *map, const char *key, unit_kind unit, double low, double high,
                         double *value, message *why);
status document_count(const document_node *map, const char *key, int low, int high, int *value, message *why);
/* One value, or [SMALLEST, LARGEST]. */
status document_bounds(const document_node *map, const char *key, unit_kind unit, double low, double high,
                       interval *bounds, message *why);
status document_choice(const document_node *map, const char *key, const char *const *names, int *index,
                       message *why);
status document_text(const document_node *map, const char *key, const char **text, message *why);

/* Reads the file that a text node names, relative to the node's own. */
status document_read_file(const document_node *node, file_set *files, text_file *file, message *why);

/* A list's items, or a single value as a list of one. */
typedef struct {
    const document_node *items;
    int count;
} document_items;

document_items document_as_list(const document_node *node);
