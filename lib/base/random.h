/* Random numbers: Steele, Lea and Flood's SplitMix64, whose whole state is one word. */
#pragma once

#include "base/base.h"

typedef struct nn__random {
    uint64_t state;
} nn__random;

static inline uint64_t nn__random_bits(nn__random *random)
{
    uint64_t z = random->state += 0x9e3779b97f4a7c15U;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9U;
    z = (z ^ z >> 27) * 0x94d049bb133111ebU;
    return z ^ z >> 31;
}

/* In [0, 1). */
static inline double nn__random_uniform(nn__random *random)
{
    return (double)(int64_t)(nn__random_bits(random) >> 11) * 0x1p-53;
}

/* In [0, bound). */
static inline int64_t nn__random_below(nn__random *random, int64_t bound)
{
    return (int64_t)(nn__random_uniform(random) * (double)bound);
}

double nn__random_normal(nn__random *random);

/* In [low, high), with a uniform logarithm. */
double nn__random_scale(nn__random *random, double low, double high);

void nn__shuffle(nn__random *random, int64_t *values, int64_t count);

/* `count` different numbers below `end`, increasing: one from each of `count` equal parts. */
void nn__sample(nn__random *random, int64_t end, int64_t *sample, int64_t count);
