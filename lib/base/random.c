#include "base/random.h"

#include <math.h>

/* Marsaglia's polar method. */
double nn__random_normal(nn__random *random)
{
    for (;;) {
        const double u = 2 * nn__random_uniform(random) - 1;
        const double v = 2 * nn__random_uniform(random) - 1;
        const double s = u * u + v * v;
        if (s > 0 && s < 1)
            return u * sqrt(-2 * log(s) / s);
    }
}

double nn__random_scale(nn__random *random, double low, double high)
{
    return low * pow(high / low, nn__random_uniform(random));
}

void nn__shuffle(nn__random *random, int64_t *values, int64_t count)
{
    nn__random local = *random; /* or each store to `values` would force a reload */
    for (int64_t i = count - 1; i > 0; i--) {
        const int64_t j = nn__random_below(&local, i + 1);
        const int64_t value = values[i];
        values[i] = values[j];
        values[j] = value;
    }
    *random = local;
}

void nn__sample(nn__random *random, int64_t end, int64_t *sample, int64_t count)
{
    const int64_t size = end / count;
    const int64_t spare = end % count;
    for (int64_t i = 0; i < count; i++) {
        const int64_t low = i * size + i * spare / count;
        const int64_t high = (i + 1) * size + (i + 1) * spare / count;
        sample[i] = low + nn__random_below(random, high - low);
    }
}
