/* What the readers of a scenario's sections share: where its files come from, and where their findings go. */
#pragma once

#include "models/parsing/document.h"
#include "models/parsing/ordering.h"
#include "models/readers/catalog/catalog.h"

typedef struct {
    file_set *files;
    arena *memory; /* the scenario's, as are the rest */
    warnings *noticed;
    ledger *origins;
    fabric *net;                    /* the fabric section fills it, and workloads add their routes */
    const named_item *server_names; /* [servers] sorted; or NULL */
} loader;

/* Reads the file that a node names, and tells its kind as format_for does. */
status section_open_file(const document_node *name, const loader *load, unsigned roles,
                         const file_format *fallback, text_file *file, const file_format **format,
                         message *why);

/* Refuses a file that has an obstacle, and passes its warnings on. */
status section_close_file(const document_node *name, const text_file *file, const reading *found,
                          const loader *load, message *why);

/* A quantity that may be written as a fraction or in percent, but is noted as a plain number. */
status section_factor(const document_node *section, const char *key, interval range, double *value,
                      message *why);

/* Lists are noted as a scenario would give them: "none", "a" or "[a, b]". */
void listing_add(message *items, const char *item);
message listing_text(const message *items);
