#include "models/readers/topology/cabling_dot.h"

#include "models/parsing/names.h"

#include <cgraph.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* Where the graph begins, or NULL. This passes over `strict`, which would merge parallel cables. */
static const char *find_graph(const text_file *file)
{
    for (line_cursor cursor = lines_of(file); lines_next(&cursor);) {
        const char *start = cursor.start + strspn(cursor.start, " \t");
        start += strncasecmp(start, "strict", 6) == 0 ? 6 + strspn(start + 6, " \t") : 0;
        const char *word = start + (strncasecmp(start, "di", 2) == 0 ? 2 : 0);
        if (strncasecmp(word, "graph", 5) != 0 || !strchr(" \t\n{\"", word[5]))
            continue;
        const char *brace = word + strcspn(word, "{\n");
        if (brace[strspn(brace, " \t\n")] == '{')
            return start;
    }
    return NULL;
}

bool dot_recognises(const text_file *file)
{
    return find_graph(file) != NULL;
}

/* The first of these that the node or edge has, or "". */
static const char *attribute(Agraph_t *graph, int kind, void *object, const char *const *names)
{
    for (Agsym_t *each = NULL; (each = agnxtattr(graph, kind, each)) != NULL;)
        if (names_find(names, each->name) >= 0 && *agxget(object, each))
            return agxget(object, each);
    return "";
}

static status take_graph(Agraph_t *graph, cabling *cabled, message *why)
{
    for (Agnode_t *node = agfstnode(graph); node; node = agnxtnode(graph, node)) {
        cabling_declare(cabled, (cabled_device){agnameof(node),
                                                cabling_role_by_name(
                                                    attribute(graph, AGNODE, node, KEYS("function", "role"))),
                                                attribute(graph, AGNODE, node, KEYS("os")),
                                                attribute(graph, AGNODE, node, KEYS("mgmt_ip"))});
        for (Agedge_t *edge = agfstout(graph, node); edge; edge = agnxtout(graph, edge))
            TRY(cabling_add(
                cabled,
                (cable_end){.name = agnameof(node), .port = attribute(graph, AGEDGE, edge, KEYS("tailport"))},
                (cable_end){.name = agnameof(aghead(edge)),
                            .port = attribute(graph, AGEDGE, edge, KEYS("headport"))},
                attribute(graph, AGEDGE, edge, KEYS("speed", "bandwidth")), why));
    }
    return STATUS_OK;
}

static status refuse_syntax(message *why)
{
    char *error = aglasterr();
    message_set(why, "not valid DOT: %.*s", error ? (int)strcspn(error, "\n") : 0, error ? error : "");
    free(error);
    return STATUS_BAD_INPUT;
}

status dot_read(const text_file *file, cabling *cabled, message *why)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* Graphviz's parser has global state */
    const char *start = find_graph(file);
    (void)pthread_mutex_lock(&lock);
    (void)agseterr(AGMAX); /* so that it prints nothing */
    (void)agreseterrors();
    agreadline(line_at(file->text, (size_t)(start - file->text)));
    Agraph_t *graph = agmemread(start);
    const status code = graph && agerrors() < AGERR ? take_graph(graph, cabled, why) : refuse_syntax(why);
    for (; graph; graph = agmemread("")) /* the parser keeps what followed on the graph's last line */
        (void)agclose(graph);
    (void)pthread_mutex_unlock(&lock);
    return in_file(code, file->path, why);
}
