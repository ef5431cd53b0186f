#include "models/readers/device_settings/nvue_statements.h"

#include "models/parsing/document.h"
#include "models/parsing/words.h"

#include <ctype.h>
#include <string.h>

enum { MAX_STATEMENTS = 1000000 };

typedef struct {
    nvue_visitor *visit;
    void *context;
    int statement_count;
} nvue_reader;

bool nvue_says(const nvue_statement *words, int first, const char *const *expected)
{
    for (; *expected && !(words->is_unset && !*words->of[first]); expected++)
        if (strcasecmp(words->of[first++], *expected) != 0)
            return false;
    return true;
}

const char *nvue_value(const nvue_statement *words, int first, const char *key)
{
    for (int i = first; i < NVUE_MAX_WORDS; i++)
        if (strcasecmp(words->of[i], key) == 0)
            return words->is_unset ? "" : words->of[i + 1];
    return words->is_unset && !*words->of[first] ? "" : NULL;
}

static nvue_statement statement_of(bool is_unset, char *const *words, int count)
{
    nvue_statement made = {.is_unset = is_unset};
    for (int i = 0; i <= NVUE_MAX_WORDS; i++)
        made.of[i] = i < count && i < NVUE_MAX_WORDS ? words[i] : "";
    return made;
}

static status take(nvue_reader *self, const nvue_statement *words, message *why)
{
    if (++self->statement_count > MAX_STATEMENTS)
        return BAD_INPUT(why, "more than %d statements", MAX_STATEMENTS);
    return *words->of[0] ? self->visit(self->context, words, why) : STATUS_OK;
}

/* A command may follow a prompt. */
static status read_commands(nvue_reader *self, const text_file *file, message *why)
{
    word_line line;
    for (words_open(&line, file); words_next(&line, false);) {
        const int first = strchr("$#", line.of[0][strlen(line.of[0]) - 1]) != NULL;
        if (line.count < first + 3 || strcasecmp(line.of[first], "nv") != 0)
            continue;
        const int verb = names_find(KEYS("set", "unset"), line.of[first + 1]);
        const nvue_statement words = statement_of(verb == 1, line.of + first + 2, line.count - first - 2);
        if (verb >= 0)
            TRY(at_line(take(self, &words, why), file->path, line.cursor.number, why));
    }
    return STATUS_OK;
}

/* Each way down to a value is one statement. */
static status read_tree(nvue_reader *self, const document_node *node, nvue_statement words, int depth,
                        message *why)
{
    if (node->kind != NODE_MAP || node->children.count == 0 || depth == NVUE_MAX_WORDS - 1) {
        words.of[depth] = names_find(KEYS("null", "~"), node->text) < 0 ? node->text : "";
        return at_line(take(self, &words, why), node->path, node->line, why);
    }
    for (const document_node *child = node->children.items; child < LIST_END(&node->children); child++) {
        words.of[depth] = child->key;
        TRY(read_tree(self, child, words, depth + 1, why));
    }
    return STATUS_OK;
}

/* A prompt may stand above it and below it. */
static status read_nested(nvue_reader *self, const text_file *file, arena *memory, message *why)
{
    char *text = arena_copy_text(memory, file->text, strlen(file->text));
    document_node root;
    int header_count = 0;
    if (!text)
        return OUT_OF_MEMORY(why);
    for (line_cursor cursor = lines_of(file); lines_next(&cursor);)
        if (isalpha((unsigned char)*cursor.start))
            text[cursor.start - file->text] = '#';
    TRY(document_parse_any(&(text_file){.path = file->path, text}, memory, &root, why));
    const document_items items = document_as_list(&root);
    for (const document_node *item = items.items; item < LIST_END(&items); item++) {
        if (document_find(item, "header") && ++header_count > 1)
            return BAD_NODE(item, why,
                            "a second configuration begins here; give each switch's a file of its own");
        for (int is_unset = 1; is_unset >= 0; is_unset--) {
            const document_node *tree = document_find(item, is_unset ? "unset" : "set");
            if (tree)
                TRY(read_tree(self, tree, statement_of(is_unset, NULL, 0), 0, why));
        }
    }
    return STATUS_OK;
}

status nvue_walk(const text_file *file, arena *memory, nvue_visitor *visit, void *context, message *why)
{
    nvue_reader self = {visit, .context = context};
    return text_has_line_starting(file, "nv set ") ? read_commands(&self, file, why)
                                                   : read_nested(&self, file, memory, why);
}
