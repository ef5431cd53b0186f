/* Quantities as people write them, to and from base units: bytes, bits per second, seconds, fractions. */
#pragma once

#include "common/status.h"

typedef enum {
    UNIT_NUMBER,
    UNIT_COUNT,    /* a whole number */
    UNIT_BYTES,    /* 4MB, 4MiB, or bare bytes; whole */
    UNIT_RATE,     /* 400Gbps, 400G, 400 Gb/s; never bare */
    UNIT_TIME,     /* 1us; never bare */
    UNIT_FRACTION, /* 20% or 0.2 */
} unit_kind;

typedef struct {
    char text[40];
} unit_text;

typedef struct {
    double low, high;
} interval;

/* The result is finite. The message quotes the text and says what is expected. */
status units_parse(const char *text, unit_kind kind, double *value, message *why);

/* The same, and the value must lie in [low, high]. */
status units_parse_within(const char *text, unit_kind kind, double low, double high, double *value,
                          message *why);

/* Four significant digits, for results: "1.572 MB". */
unit_text units_rounded(double value, unit_kind kind);

/* Every digit, for settings; it parses back to the same value: "1536KiB". */
unit_text units_exact(double value, unit_kind kind);

/* Rising. None may be NaN. */
void sort_numbers(double *values, int count);

/* fmin and fmax without their care for NaN, which makes each a library call. */
static inline double lesser(double a, double b)
{
    return a < b ? a : b;
}

static inline double greater(double a, double b)
{
    return a > b ? a : b;
}

static inline double clamped(double value, double low, double high)
{
    return lesser(greater(value, low), high);
}
