/* What is done with rows of scores: labels, probabilities, and losses with their gradients. */
#include "kernels/elementary.h"

/* A loss treats smaller exponents as this one, which keeps denormal numbers out of the gradients.
 */
static const real lowest_exponent = BY_PRECISION(-30, -100);

/* The largest score of each lane, where NaN counts as -infinity. */
INLINE vreal largest_scores(const real *row, int64_t cols)
{
    const int64_t last = (cols - 1) & -(int64_t)LANES;
    vreal largest =
        v_max_number(v_first(v_load(row + last), cols - last, -INFINITY), v_set(-INFINITY));
    for (int64_t j = 0; j < last; j += LANES)
        largest = v_max_number(v_load(row + j), largest);
    return largest;
}

void KERNEL(best_columns)(const void *scores, int64_t stride, int64_t rows, int64_t cols,
                          int64_t *best)
{
    for (int64_t i = 0; i < rows; i++) {
        const real *row = (const real *)scores + i * stride;
        const vreal largest = v_max_lanes(largest_scores(row, cols));
        /* Columns are searched 64 at a time, since a branch on each vector would be a toss-up. */
        uint64_t found = 0;
        int64_t first = -64;
        while (!found && (first += 64) < cols)
            for (int64_t j = 0; j < nn__min(64, cols - first); j += LANES)
                found |= (uint64_t)v_equal(v_load(row + first + j), largest) << j;
        best[i] = found && largest[0] > -INFINITY ? first + __builtin_ctzll(found) : 0;
    }
}

void KERNEL(best_transposed)(const void *scores, int64_t cols, int64_t *best)
{
    /* Several vectors go side by side, since each is one long chain. */
    enum { VECTORS = 4 };
    for (int64_t first = 0; first < TRANSPOSED_ROWS; first += VECTORS * LANES) {
        const real *column = (const real *)scores + first;
        vreal largest[VECTORS];
        vint where[VECTORS] = {0};
        UNROLL
        for (int v = 0; v < VECTORS; v++)
            largest[v] = v_max_number(v_load(column + v * LANES), v_set(-INFINITY));
        vint col = {0};
        for (int64_t j = 1; j < cols; j++) {
            col += 1;
            UNROLL
            for (int v = 0; v < VECTORS; v++) {
                const vreal score = v_load(column + j * TRANSPOSED_ROWS + v * LANES);
                where[v] = (vint)v_select(score > largest[v], (vreal)col, (vreal)where[v]);
                largest[v] = v_max_number(score, largest[v]);
            }
        }
        integer found[VECTORS * LANES];
        memcpy(found, where, sizeof found);
        for (int i = 0; i < VECTORS * LANES; i++)
            best[first + i] = found[i];
    }
}

/* Replaces up to LANES rows by their softmax times their lane of `weights`, and returns each row's
 * log(sum e^s) as `largest` plus the log of the result. Rows go stage by stage, so that their
 * chains overlap and they share the reductions. */
static vreal softmax(real *scores, int64_t stride, int64_t rows, int64_t cols, real lowest,
                     vreal weights, vreal *largest)
{
    vreal parts[LANES];
    for (int i = 0; i < LANES; i++)
        parts[i] = i < rows ? largest_scores(scores + i * stride, cols) : v_set(0);
    real of_row[LANES];
    *largest = v_reduce_each(parts, true);
    v_store(of_row, *largest);

    for (int i = 0; i < LANES; i++) {
        vreal sum = v_set(i < rows ? 0 : 1);
        for (int64_t j = 0; i < rows && j < cols; j += LANES) {
            real *s = scores + i * stride + j;
            const vreal e = v_first(v_exp(v_clamp(v_load(s) - of_row[i], lowest, 0)), cols - j, 0);
            v_store(s, e);
            sum += e;
        }
        parts[i] = sum;
    }
    const vreal sums = v_reduce_each(parts, false);
    v_store(of_row, weights / sums);

    for (int i = 0; i < rows; i++)
        for (real *s = scores + i * stride; s < scores + i * stride + cols; s += LANES)
            v_store(s, v_load(s) * of_row[i]);
    return sums;
}

/* Replaces `count` scores by their logits or, outside a softmax, by their probabilities. */
INLINE void apply_link(real *scores, int64_t count, const double link[2], bool is_softmax)
{
    const real huge = BY_PRECISION(1e37, 1e307);
    const vreal linear = v_set((real)link[0]);
    const vreal quadratic = v_set((real)link[1]);
    for (int64_t j = 0; j < count; j += LANES) {
        const vreal s = v_clamp(v_load(scores + j), -huge, huge);
        const vreal logit = v_clamp(s * v_fma(v_abs(s), quadratic, linear), -huge, huge);
        v_store(scores + j, is_softmax ? logit : v_sigmoid(logit));
    }
}

void KERNEL(probabilities)(void *scores, int64_t stride, int64_t rows, int64_t cols,
                           const double link[2], bool is_softmax)
{
    for (int64_t first = 0; first < rows; first += LANES) {
        real *group = (real *)scores + first * stride;
        const int64_t count = nn__min(LANES, rows - first);
        for (real *row = group; row < group + count * stride; row += stride)
            apply_link(row, cols, link, is_softmax);
        if (is_softmax)
            softmax(group, stride, count, cols, -exp_range, v_set(1), &(vreal){0});
    }
}

/* One vector of rows. Its sums take the order that they have in `softmax`, and so its bits. */
static void softmax_transposed(real *scores, int64_t cols)
{
    real *end = scores + cols * TRANSPOSED_ROWS;
    vreal largest = v_load(scores);
    for (const real *s = scores; s < end; s += TRANSPOSED_ROWS)
        largest = v_max(largest, v_load(s));

    vreal sums[LANES] = {0};
    for (int64_t j = 0; j < cols; j++) {
        real *s = scores + j * TRANSPOSED_ROWS;
        const vreal e = v_exp(v_clamp(v_load(s) - largest, -exp_range, 0));
        v_store(s, e);
        sums[j % LANES] += e;
    }
    for (int size = 1; size < LANES; size *= 2)
        for (int i = 0; i + size < nn__min(cols, LANES); i += 2 * size)
            sums[i] += sums[i + size];

    const vreal inverse = 1 / sums[0];
    for (real *s = scores; s < end; s += TRANSPOSED_ROWS)
        v_store(s, v_load(s) * inverse);
}

void KERNEL(probabilities_transposed)(void *scores, int64_t cols, const double link[2],
                                      bool is_softmax)
{
    apply_link(scores, cols * TRANSPOSED_ROWS, link, is_softmax);
    for (int64_t first = 0; is_softmax && first < TRANSPOSED_ROWS; first += LANES)
        softmax_transposed((real *)scores + first, cols);
}

/* loss = log(sum e^s) - s[class], and its gradient is softmax(s) less 1 at the class. */
static double softmax_loss(const nn__loss *loss)
{
    double total = 0;
    for (int64_t first = 0; first < loss->rows; first += LANES) {
        const int64_t rows = nn__min(LANES, loss->rows - first);
        const int64_t *classes = loss->classes + first;
        real *scores = (real *)loss->scores + first * loss->stride;
        real chosen[LANES] = {0};
        real weights[LANES] = {0};
        for (int64_t i = 0; i < rows; i++) {
            chosen[i] = scores[i * loss->stride + classes[i]];
            weights[i] = (real)loss->weights[first + i];
        }
        vreal largest;
        const vreal sums = softmax(scores, loss->stride, rows, loss->cols, lowest_exponent,
                                   v_load(weights), &largest);
        for (int64_t i = 0; i < rows; i++)
            scores[i * loss->stride + classes[i]] -= weights[i];
        total += v_sum_lanes(v_load(weights) * (v_log(sums) + (largest - v_load(chosen))))[0];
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
