/* A containerlab topology. A link's ends are "node:port", or in its long form {node, interface}. */
#pragma once

#include "models/readers/reading.h"

extern const file_format containerlab_format;
