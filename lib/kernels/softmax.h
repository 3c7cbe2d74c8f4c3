#pragma once

#include "kernels/elementary.h"

/* The largest score of each lane. */
INLINE vreal largest_scores(const real *row, int64_t cols)
{
    const int64_t last = (cols - 1) & -(int64_t)LANES;
    vreal largest = v_first(v_load(row + last), cols - last, -INFINITY);
    for (int64_t j = 0; j < last; j += LANES)
        largest = v_max(v_load(row + j), largest);
    return largest;
}

/* Replaces up to LANES rows by their softmax times their lane of `weights`, and returns each row's
 * log(sum e^s) as `largest` plus the log of the result. Rows go stage by stage, so that their
 * chains overlap and they share the reductions. */
static inline vreal softmax(real *scores, int64_t stride, int64_t rows, int64_t cols, real lowest,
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
