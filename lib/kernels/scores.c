/* What is done with rows of scores: labels and probabilities. */
#include "kernels/softmax.h"

bool KERNEL(are_finite)(const nn__tile *tile, int64_t cols)
{
    const int64_t n_runs = tile->is_transposed ? 1 : tile->rows;
    const int64_t length = tile->is_transposed ? cols * TRANSPOSED_ROWS : cols;
    const int64_t last = (length - 1) & -(int64_t)LANES;
    vint checks = {0};
    for (int64_t i = 0; i < n_runs; i++) {
        const real *run = (const real *)tile->values + i * tile->stride;
        checks |= (vint)(v_first(v_load(run + last), length - last, 0) * 0);
        for (int64_t j = 0; j < last; j += LANES)
            checks |= (vint)(v_load(run + j) * 0);
    }
    return were_finite(checks);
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
        best[i] = found ? first + __builtin_ctzll(found) : 0;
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
            largest[v] = v_load(column + v * LANES);
        vint col = {0};
        for (int64_t j = 1; j < cols; j++) {
            col += 1;
            UNROLL
            for (int v = 0; v < VECTORS; v++) {
                const vreal score = v_load(column + j * TRANSPOSED_ROWS + v * LANES);
                where[v] = (vint)v_select(score > largest[v], (vreal)col, (vreal)where[v]);
                largest[v] = v_max(score, largest[v]);
            }
        }
        integer found[VECTORS * LANES];
        memcpy(found, where, sizeof found);
        for (int i = 0; i < VECTORS * LANES; i++)
            best[first + i] = found[i];
    }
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
