/* NLopt's derivative-free methods. They own their loop and cannot be saved, so each proposal runs one from
 * its start, answering from the history, until it asks for a point that the history lacks. */
#pragma once

#include "search/method.h"

extern const search_method sbplx_method, bobyqa_method, direct_method, crs_method;
