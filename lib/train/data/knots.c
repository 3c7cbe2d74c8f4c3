#include "train/data/knots.h"

#include <string.h>

nn__distribution nn__distribution_create(nn__arena *arena, int64_t most_rows)
{
    const int64_t n = most_rows + 2;
    double *reals = NN__NEW(arena, double, 2 * n);
    uint64_t *keys = NN__NEW(arena, uint64_t, 2 * n);
    return reals && keys ? (nn__distribution){0, reals, reals + n, .keys = {keys, keys + n}}
                         : (nn__distribution){0};
}

/* Maps the bits of a double to an integer of the same order, or with `back` the other way. */
static uint64_t ordered(uint64_t bits, bool back)
{
    return bits ^ ((bits >> 63) != back ? UINT64_MAX : UINT64_C(1) << 63);
}

/* A radix sort, which takes a sixth of qsort's time here. */
static void sort_values(const nn__distribution *d, int64_t count)
{
    uint64_t *from = memcpy(d->keys[0], d->values, count * sizeof(double));
    uint64_t *to = d->keys[1];
    uint64_t differing = 0;
    for (int64_t i = 0; i < count; i++) {
        from[i] = ordered(from[i], false);
        differing |= from[i] ^ from[0];
    }
    for (int shift = 0; shift < 64; shift += 8) {
        if ((differing >> shift & 255) == 0)
            continue;
        int32_t starts[257] = {0};
        for (int64_t i = 0; i < count; i++)
            starts[(from[i] >> shift & 255) + 1]++;
        for (int digit = 0; digit < 256; digit++)
            starts[digit + 1] += starts[digit];
        for (int64_t i = 0; i < count; i++)
            to[starts[from[i] >> shift & 255]++] = from[i];
        uint64_t *sorted = to;
        to = from;
        from = sorted;
    }
    for (int64_t i = 0; i < count; i++)
        from[i] = ordered(from[i], true);
    memcpy(d->values, from, count * sizeof(double));
}

/* The median, and 1.48 times the median distance of the other values from it. Each value counts by
 * the root of its rows, so that a spike or a sentinel decides neither. */
static void find_middle(nn__distribution *d)
{
    double total = 0;
    for (int64_t i = 0; i < d->count; i++)
        total += sqrt(d->weights[i]);
    int64_t middle = 0;
    double below = sqrt(d->weights[0]);
    while (below < total / 2)
        below += sqrt(d->weights[++middle]);
    d->center = d->values[middle];

    double left = (total - sqrt(d->weights[middle])) / 2;
    for (int64_t low = middle - 1, high = middle + 1; left > 0 && (low >= 0 || high < d->count);) {
        const bool is_below = high == d->count || (low >= 0 && d->center - d->values[low] <
                                                                   d->values[high] - d->center);
        const int64_t next = is_below ? low-- : high++;
        d->spread = 1.48 * fabs(d->values[next] - d->center);
        left -= sqrt(d->weights[next]);
    }
}

void nn__distribution_read(nn__distribution *d, const nn_matrix *x, nn__rows sample, int64_t col,
                           const nn__statistics *column)
{
    int64_t count = 2;
    d->values[0] = column->smallest;
    d->values[1] = column->largest;
    for (int64_t i = 0; i < sample.count; i++) {
        d->values[count] = nn__cell_at(x, nn__row(sample, i), col);
        count += !isnan(d->values[count]);
    }
    sort_values(d, count);
    d->count = 0;
    for (int64_t i = 0; i < count; i++) {
        const bool is_new = i == 0 || d->values[i] != d->values[d->count - 1];
        d->count += is_new;
        d->weights[d->count - 1] = is_new ? 1 : d->weights[d->count - 1] + 1;
        d->values[d->count - 1] = d->values[i];
    }
    find_middle(d);
    d->deviation = column->deviation;
    d->farthest = fmax(column->largest - d->center, d->center - column->smallest);

    d->offset = 0;
    d->gain = 1;
    double sum = 0;
    double squares = 0;
    for (int64_t i = 0; i < d->count; i++) {
        const double value = nn__bend(d, d->values[i]);
        sum += d->weights[i] * value / (double)count;
        squares += d->weights[i] * value * value / (double)count;
    }
    /* No value in the range comes out beyond 8, however rare. */
    const double widest =
        fmax(nn__bend(d, column->largest) - sum, sum - nn__bend(d, column->smallest));
    d->offset = sum;
    d->gain = 1 / fmax(sqrt(fmax(squares - sum * sum, 0)), widest / 8);
}

bool nn__is_crushed(const nn__distribution *d)
{
    return d->deviation > 2 * d->spread || d->farthest > 10 * d->deviation;
}

double nn__bend(const nn__distribution *d, double x)
{
    /* The first term levels out at 4 spreads, and so resolves the usual values whatever the tails.
     * The second is a line over the whole range, and keeps the order and the sizes within a tail.
     */
    const double z = fmax(fmin((x - d->center) / d->spread, 1e100), -1e100);

    return (z / sqrt(1 + z * z / 16) + 2 * (x - d->center) / d->farthest - d->offset) * d->gain;
}

/* A value is a knot if the next lies more than `step` past the last knot, by a measure that is
 * three parts rows and one part bent value. So a spike or a sentinel has knots on both sides. */
static int64_t place_at_steps(const nn__distribution *d, double step, int64_t most, double *knots)
{
    double total = 0;
    for (int64_t i = 0; i < d->count; i++)
        total += d->weights[i];
    const double range = nn__bend(d, d->values[d->count - 1]) - nn__bend(d, d->values[0]);
    int64_t count = 1;
    double since = 0;
    double bent = nn__bend(d, d->values[0]);
    knots[0] = d->values[0];
    for (int64_t i = 1; i < d->count && count < most; i++) {
        const double next = nn__bend(d, d->values[i]);

        const double length =
            0.75 * (d->weights[i - 1] + d->weights[i]) / 2 / total + 0.25 * (next - bent) / range;
        if (since > 0 && since + length > step) {
            knots[count++] = d->values[i - 1];
            since = 0;
        }
        since += length;
        bent = next;
    }
    if (count == most)
        return 0;
    knots[count] = d->values[d->count - 1];
    return count + 1;
}

int64_t nn__place_knots(const nn__distribution *d, int64_t most, double *knots)
{
    int64_t count = 0;
    for (int tries = d->count <= most ? -1 : 0; count == 0; tries++)
        count = place_at_steps(d, tries < 0 ? 0 : pow(1.08, tries) / (double)most, most, knots + 1);
    const double width = knots[count] - knots[1];
    knots[0] = knots[1] - width;
    knots[count + 1] = knots[count] + width;
    return count + 2;
}
