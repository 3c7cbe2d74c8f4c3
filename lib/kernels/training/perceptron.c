/* The perceptron rule. With many classes, a mistake moves the true class towards the row and the
 * predicted class away from it, so all classes learn in one pass. */
#include "kernels/training/declare.h"

enum { MOST_AT_ONCE = 8 };

typedef struct leader {
    real score;
    int64_t output;
    int64_t loses_ties; /* an output, or -1 */
} leader;

/* Scores `count` outputs from `first` on row i, and keeps the first best. */
INLINE int score_outputs(const nn__perceptron *p, const nn__tile *x, int64_t i, int64_t first,
                         int count, leader *best)
{
    const real *weights = (const real *)p->weights + first * p->stride;
    real scores[MOST_AT_ONCE] = {0};

    if (x->values) {
        const real *row = (const real *)x->values + i * x->stride; /* padded with zeros */
        vreal sums[MOST_AT_ONCE] = {0};
        for (int64_t j = 0; j < p->n_inputs; j += LANES) {
            UNROLL
            for (int k = 0; k < count; k++)
                sums[k] = v_fma(v_load(row + j), v_load(weights + k * p->stride + j), sums[k]);
        }
        UNROLL
        for (int k = 0; k < count; k++)
            scores[k] = v_sum_lanes(sums[k])[0];
    } else {
        for (int64_t e = x->sparse.starts[i]; e < x->sparse.starts[i + 1]; e++) {
            const nn__entry entry = x->sparse.entries[e];
            UNROLL
            for (int k = 0; k < count; k++)
                scores[k] += (real)entry.value * weights[k * p->stride + entry.index];
        }
    }
    UNROLL
    for (int k = 0; k < count; k++) {
        const real score = scores[k] + weights[k * p->stride + p->n_inputs];
        const bool leads =
            (score > best->score) | ((score == best->score) & (best->output == best->loses_ties));
        best->output = leads ? first + k : best->output;
        best->score = score > best->score ? score : best->score;
    }
    return count;
}

INLINE int64_t predict_class(const nn__perceptron *p, const nn__tile *x, int64_t i, int64_t class)
{
    leader best = {-INFINITY, 0, p->ties_are_mistakes ? class : -1};
    for (int64_t k = 0; k < p->n_outputs;) {
        if (p->n_outputs - k >= MOST_AT_ONCE)
            k += score_outputs(p, x, i, k, MOST_AT_ONCE, &best);
        else if (p->n_outputs - k >= 4)
            k += score_outputs(p, x, i, k, 4, &best);
        else if (p->n_outputs - k >= 2)
            k += score_outputs(p, x, i, k, 2, &best);
        else
            k += score_outputs(p, x, i, k, 1, &best);
    }
    if (p->n_outputs == 1)
        return (best.score > 0) | ((best.score == 0) & (best.loses_ties == 0));
    return best.output;
}

/* weights += amount * [row i, 1] */
INLINE void add_row(real *weights, const nn__tile *x, int64_t i, int64_t n_inputs, real amount)
{
    if (x->values) {
        const real *row = (const real *)x->values + i * x->stride;
        for (int64_t j = 0; j < n_inputs; j += LANES)
            v_store(weights + j, v_fma(v_set(amount), v_load(row + j), v_load(weights + j)));
    } else {
        for (int64_t e = x->sparse.starts[i]; e < x->sparse.starts[i + 1]; e++)
            weights[x->sparse.entries[e].index] += amount * (real)x->sparse.entries[e].value;
    }
    weights[n_inputs] += amount;
}

INLINE void update(const nn__perceptron *p, const nn__tile *x, int64_t i, int64_t output,
                   double amount)
{
    const int64_t offset = output * p->stride;
    add_row((real *)p->weights + offset, x, i, p->n_inputs, (real)amount);
    add_row((real *)p->weighted_sum + offset, x, i, p->n_inputs,
            (real)(amount * (double)p->n_seen));
}

void KERNEL(perceptron)(nn__perceptron *state, const nn__tile *x, const int64_t *classes,
                        const double *weights)
{
    nn__perceptron p = *state;
    const nn__tile tile = *x;
    for (int64_t i = 0; i < tile.rows; i++) {
        if (weights[i] == 0)
            continue;
        const int64_t predicted = predict_class(&p, &tile, i, classes[i]);
        if (predicted != classes[i]) {
            const double amount = p.rate * weights[i];
            if (p.n_outputs == 1) {
                update(&p, &tile, i, 0, amount * (double)(classes[i] - predicted));
            } else {
                update(&p, &tile, i, classes[i], amount);
                update(&p, &tile, i, predicted, -amount);
            }
            p.n_updates++;
            p.weight_wrong += weights[i];
        }
        p.n_seen++;
        p.weight_seen += weights[i];
    }
    *state = p;
}
