/* The files of settings.from. They are read first, since a switch's also describes its buffer. */
#pragma once

#include "models/scenario/loader/loader.h"

typedef struct {
    const document_node *name;
    const char *path;
    reading found;
    int tier; /* that the file is for, or 0 for all */
} settings_file;

typedef LIST_OF(settings_file) settings_files;

status section_open_settings(const document_node *section, const loader *load, settings_files *opened,
                             message *why);
