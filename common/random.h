/* Hashing and seeded random streams, built on the SplitMix64 mixer (Steele, Lea and Flood, 2014).
 * A stream is named by a seed and a purpose, so that no use of randomness can disturb another. */
#pragma once

#include <math.h>
#include <stddef.h>
#include <stdint.h>

#define GOLDEN_GAMMA 0x9E3779B97F4A7C15u

static inline uint64_t hash_mix(uint64_t bits)
{
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9u;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBu;
    return bits ^ (bits >> 31);
}

static inline uint64_t hash_pair(uint64_t first, uint64_t second)
{
    return hash_mix(hash_mix(first + GOLDEN_GAMMA) + second);
}

static inline uint64_t hash_bytes(const void *bytes, size_t length)
{
    uint64_t hash = 0xCBF29CE484222325u; /* FNV-1a */
    for (size_t i = 0; i < length; i++)
        hash = (hash ^ ((const unsigned char *)bytes)[i]) * 0x100000001B3u;
    return hash_mix(hash);
}

typedef struct {
    uint64_t state;
} random_stream;

static inline random_stream random_open(uint64_t seed, uint64_t purpose)
{
    return (random_stream){hash_pair(seed, purpose)};
}

static inline uint64_t random_bits(random_stream *source)
{
    return hash_mix(source->state += GOLDEN_GAMMA);
}

/* Uniform on [0, 1). */
static inline double random_unit(random_stream *source)
{
    return (double)(int64_t)(random_bits(source) >> 11) * 0x1p-53;
}

/* Uniform on 0 to count - 1. */
static inline int random_below(random_stream *source, int count)
{
    return (int)(random_unit(source) * count);
}

/* Exponential with mean 1, to single precision, which is half the cost. */
static inline double random_exponential(random_stream *source)
{
    return -(double)logf((float)(1 - random_unit(source)));
}

/* Standard normal, by Box and Muller. */
static inline double random_normal(random_stream *source)
{
    const double radius = sqrt(2 * random_exponential(source));
    return radius * cos(2 * M_PI * random_unit(source));
}
