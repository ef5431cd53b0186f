/* A containerlab topology. A link's ends are "node:port", or in its long form {node, interface}. */
#pragma once

#include "models/readers/topology/cabling.h"

bool containerlab_recognises(const text_file *file);
status containerlab_read(const text_file *file, cabling *cabled, message *why);
