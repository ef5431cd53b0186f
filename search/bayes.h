/* Bayesian optimisation: a space-filling start, then the most promising point under two Gaussian processes,
 * one for the objective and one for the constraint. docs/methods/study.md describes the method. */
#pragma once

#include "search/method.h"

extern const search_method bayes_method;
