/* Every kind of file that users bring, each recognised by its content. */
#pragma once

#include "models/readers/reading.h"

/* The kinds that have a reader, ended by NULL. The first that recognises a file takes it. */
extern const file_format *const readable_formats[];

/* NULL if it is of no known kind. */
const file_format *format_of(const text_file *file);

/* Refuses a kind that is not supported, or not known. */
status format_require(const text_file *file, const file_format **format, message *why);

/* The kind if it has one of these roles, and `fallback` if it is unknown; a file for another role
 * is refused. */
#define ROLE_BIT(role) (1U << (role))
status format_for(const text_file *file, unsigned roles, const file_format *fallback,
                  const file_format **format, message *why);
