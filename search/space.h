/* A space of parameters, and its map to the unit cube, in which all optimisers work. */
#pragma once

#include <stdbool.h>

enum { SEARCH_MAX_DIMENSIONS = 40 };

typedef enum {
    SCALE_EVEN,
    SCALE_LOG,          /* of the value plus one step if it can be zero; kept to three significant digits */
    SCALE_LOG_FROM_TOP, /* of the distance from `top` */
} search_scale;

typedef struct {
    double low, high; /* on the grid */
    double step;      /* of the grid: a whole number, or one over a whole number; 0 for none */
    search_scale scale;
    double top;
    int relief; /* -1 or 1 if moving it down or up helps to satisfy the space's rule; else 0 */
} search_parameter;

typedef struct {
    int dimensions;
    search_parameter parameters[SEARCH_MAX_DIMENSIONS];
    /* A rule among the values, or NULL. It must hold once every parameter is at the end of its relief. */
    bool (*allows)(const void *context, const double *values);
    const void *context;
} search_space;

/* Values on the grid that the rule allows. */
void space_decode(const search_space *space, const double *point, double *values);

/* Values beyond the bounds go to the cube's faces. */
void space_encode(const search_space *space, const double *values, double *point);

/* Moves a point to that of the values that it decodes to. */
void space_snap(const search_space *space, double *point);

/* The same for one coordinate, without the rule. */
double parameter_snap(const search_parameter *parameter, double coordinate);

/* Whether it has so few values that it is better stepped than slid. */
bool parameter_is_coarse(const search_parameter *parameter);
