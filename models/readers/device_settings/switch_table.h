/* A table of what switches hold, as `rocetune pull` writes it. Only kmin and kmax are needed. */
#pragma once

#include "models/readers/reading.h"

extern const file_format switch_table_format;
