/* Files for one reader at a time. They live in `test_memory`. */
#pragma once

#include "models/readers/reading.h"
#include "tests/support/scratch.h"

/* Its path is "input". */
const text_file *file_of(const char *text);

/* From tests/samples. */
const text_file *sample_file(const char *name);

reading *new_reading(void);

/* The format must recognise the file, and read it. */
const reading *reading_of(const file_format *format, const text_file *file);

/* NaN if there is none. A tier or a speed of 0 matches only a value that is for all. */
double setting_found(const reading *found, setting_id id, port_class ports);
