/* The switches' buffers: the section's own keys, or else what a file says, or else the chip's. */
#pragma once

#include "models/scenario/loader/settings_files.h"

status section_buffer(const document_node *section, const settings_files *opened, const loader *load,
                      sim_buffer *buffer, text_list *lossless_profiles, message *why);
