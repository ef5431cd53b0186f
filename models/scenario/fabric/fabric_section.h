/* The fabric section: a generated or a read network, its servers, buffers and faults. */
#pragma once

#include "models/scenario/loader/settings_files.h"

/* Builds the loader's fabric, and sets the values of `current` that the section gives. */
status section_fabric(const document_node *section, const settings_files *opened, const loader *load,
                      settings *current, text_list *lossless_profiles, message *why);
