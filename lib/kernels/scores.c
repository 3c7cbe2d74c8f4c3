/* What is done with rows of scores: labels, probabilities, and losses with their gradients. */
#include "kernels/elementary.h"

/* A loss treats smaller exponents as this one, which keeps denormal numbers out of the gradients.
 */
static const real lowest_exponent = BY_PRECISION(-30, -100);

/* The largest score, in every lane. */
INLINE vreal largest_score(const real *row, int64_t cols)
{
    const int64_t last = (cols - 1) & -(int64_t)LANES;
    vreal largest = v_first(v_load(row + last), cols - last, -INFINITY);
    for (int64_t j = 0; j < last; j += LANES)
        largest = v_max(largest, v_load(row + j));
    return v_max_lanes(largest);
}

void KERNEL(best_columns)(const void *scores, int64_t stride, int64_t rows, int64_t cols,
                          int64_t *best)
{
    for (int64_t i = 0; i < rows; i++) {
        const real *row = (const real *)scores + i * stride;
        const vreal largest = largest_score(row, cols);
        /* Columns are searched 64 at a time, since a branch on each vector would be a toss-up. */
        uint64_t found = 0;
        int64_t first = -64;
        while (!found && (first += 64) < cols)
            for (int64_t j = 0; j < nn__min(64, cols - first); j += LANES)
                found |= (uint64_t)v_bits(v_load(row + first + j) == largest) << j;
        best[i] = nn__min(found ? first + __builtin_ctzll(found) : 0, cols - 1);
    }
}

/* Replaces each score s by e^(s - largest), and returns their sum in every lane. */
INLINE vreal exponentiate(real *row, int64_t cols, vreal largest, real lowest)
{
    vreal sum = v_set(0);
    for (int64_t j = 0; j < cols; j += LANES) {
        const vreal exponent = v_clamp(v_load(row + j) - largest, lowest, 0);
        const vreal e = v_first(v_exp(exponent), cols - j, 0);
        v_store(row + j, e);
        sum += e;
    }
    return v_sum_lanes(sum);
}

INLINE void scale_row(real *row, int64_t cols, vreal factor)
{
    for (int64_t j = 0; j < cols; j += LANES)
        v_store(row + j, v_load(row + j) * factor);
}

void KERNEL(probabilities)(void *scores, int64_t stride, int64_t rows, int64_t cols,
                           const double link[2], bool softmax)
{
    const real huge = BY_PRECISION(1e37, 1e307);
    for (int64_t i = 0; i < rows; i++) {
        real *row = (real *)scores + i * stride;
        for (int64_t j = 0; j < cols; j += LANES) {
            const vreal s = v_clamp(v_load(row + j), -huge, huge);
            const vreal slope = v_fma(v_abs(s), v_set((real)link[1]), v_set((real)link[0]));
            const vreal logit = v_clamp(s * slope, -huge, huge);
            v_store(row + j, softmax ? logit : v_sigmoid(logit));
        }
        if (softmax)
            scale_row(row, cols, 1 / exponentiate(row, cols, largest_score(row, cols), -exp_range));
    }
}

/* loss = log(sum e^s) - s[class], and its gradient is softmax(s) less 1 at the class. Rows go a
 * vector's worth at a time, stage by stage, so that their chains overlap and share one log. */
static double softmax_loss(const nn__loss *loss)
{
    const int64_t cols = loss->cols;
    double total = 0;
    for (int64_t first = 0; first < loss->rows; first += LANES) {
        const int64_t rows = nn__min(LANES, loss->rows - first);
        real *scores = (real *)loss->scores + first * loss->stride;
        real largest[LANES] = {0};
        real weights[LANES] = {0};
        real gaps[LANES] = {0};
        real sums[LANES];
        v_store(sums, v_set(1));

        for (int64_t i = 0; i < rows; i++) {
            const real *row = scores + i * loss->stride;
            largest[i] = largest_score(row, cols)[0];
            gaps[i] = largest[i] - row[loss->classes[first + i]];
            weights[i] = (real)loss->weights[first + i];
        }
        for (int64_t i = 0; i < rows; i++)
            sums[i] = exponentiate(scores + i * loss->stride, cols, v_set(largest[i]),
                                   lowest_exponent)[0];
        for (int64_t i = 0; i < rows; i++) {
            real *row = scores + i * loss->stride;
            scale_row(row, cols, v_set(weights[i] / sums[i]));
            row[loss->classes[first + i]] -= weights[i];
        }
        total += v_sum_lanes(v_load(weights) * (v_log(v_load(sums)) + v_load(gaps)))[0];
    }
    return total;
}

/* Returns the losses of the scores s against the targets y, and sets their gradient. */
INLINE vreal elementwise_loss(int kind, vreal s, vreal y, vreal *gradient)
{
    if (kind == NN__SQUARED) {
        *gradient = s - y;
        return *gradient * *gradient / 2;
    }
    /* log(1 + e^-m) for the margin m = y s, in the form that cannot overflow. */
    const vreal margin = y * s;
    const vreal e = v_exp(v_max(v_set(lowest_exponent), -v_abs(margin)));
    *gradient = -y * v_select(margin > 0, e, v_set(1)) / (1 + e);
    return v_log(1 + e) + v_max(v_set(0), -margin);
}

/* With one output, the lanes hold rows. */
static double single_output_loss(const nn__loss *loss)
{
    real *scores = loss->scores;
    const real *targets = loss->targets;
    double total = 0;
    for (int64_t first = 0; first < loss->rows; first += LANES) {
        const int64_t rows = nn__min(LANES, loss->rows - first);
        real s[LANES] = {0};
        real y[LANES] = {0};
        real weights[LANES] = {0};
        for (int64_t i = 0; i < rows; i++) {
            s[i] = scores[(first + i) * loss->stride];
            y[i] = targets[(first + i) * loss->stride];
            weights[i] = (real)loss->weights[first + i];
        }
        vreal gradient;
        const vreal losses = elementwise_loss(loss->kind, v_load(s), v_load(y), &gradient);
        total += v_sum_lanes(losses * v_load(weights))[0];
        v_store(s, gradient * v_load(weights));
        for (int64_t i = 0; i < rows; i++)
            v_store(scores + (first + i) * loss->stride, v_first(v_set(s[i]), 1, 0));
    }
    return total;
}

static double many_output_loss(const nn__loss *loss)
{
    double total = 0;
    for (int64_t i = 0; i < loss->rows; i++) {
        real *scores = (real *)loss->scores + i * loss->stride;
        const real *targets = (const real *)loss->targets + i * loss->stride;
        const real weight = (real)loss->weights[i];
        vreal sum = v_set(0);
        for (int64_t j = 0; j < loss->cols; j += LANES) {
            vreal gradient;
            const vreal losses =
                elementwise_loss(loss->kind, v_load(scores + j), v_load(targets + j), &gradient);
            sum += v_first(losses, loss->cols - j, 0);
            v_store(scores + j, v_first(gradient * weight, loss->cols - j, 0));
        }
        total += weight * v_sum_lanes(sum)[0];
    }
    return total;
}

double KERNEL(loss)(const nn__loss *loss)
{
    if (loss->kind == NN__SOFTMAX)
        return softmax_loss(loss);
    return loss->cols == 1 ? single_output_loss(loss) : many_output_loss(loss);
}
