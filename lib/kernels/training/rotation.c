/* Work on factors that is too fine for BLAS calls. The part of a triangle below the diagonal is
 * zero, so loops may start at the whole vector before it. */
#include "kernels/training/declare.h"

/* Adding this and taking it away rounds to steps of 1e-140, so what forgetting has all but erased
 * never becomes denormal. */
static const double guard = 1e-124;

INLINE int64_t whole_vector_before(int64_t col)
{
    return col & -(int64_t)LANES;
}

typedef struct rotation {
    double cosine, sine;
} rotation;

/* The Givens rotation that zeroes b against a. */
INLINE rotation find_rotation(double a, double b)
{
    const double square = a * a + b * b;
    if (square < 1e-290)
        return (rotation){1, 0};
    const double root = sqrt(square);
    const double inverse = 1 / square;
    return (rotation){a * inverse * root, b * inverse * root};
}

/* Applies rotation k, and returns the next. That is found first, so that its root is taken while
 * the vectors go by. */
INLINE rotation rotate(rotation r, double *upper, int64_t stride, double *row, int64_t k,
                       int64_t size, int64_t cols, double decay)
{
    rotation next = r;
    if (k + 1 < size)
        next = find_rotation(decay * upper[stride + k + 1],
                             r.cosine * row[k + 1] - r.sine * (decay * upper[k + 1]));

    vint is_ahead = v_lanes() > k - whole_vector_before(k);
    for (int64_t j = whole_vector_before(k); j < cols; j += LANES) {
        const vreal u = v_load(upper + j) * decay;
        const vreal x = v_load(row + j);
        v_store(row + j, (vreal)(is_ahead & (vint)v_fma(-u, v_set(r.sine), x * r.cosine)));
        v_store(upper + j,
                v_fma(u, v_set(r.cosine), v_fma(x, v_set(r.sine), v_set(guard))) - guard);
        is_ahead = ~(vint){0};
    }
    return next;
}

void KERNEL(rotate_in)(double *const triangles[2], int64_t stride, int64_t size, int64_t cols,
                       double decay, double *const rows[2])
{
    const bool has_twin = triangles[1];
    rotation first = find_rotation(decay * triangles[0][0], rows[0][0]);
    rotation twin = has_twin ? find_rotation(decay * triangles[1][0], rows[1][0]) : first;
    for (int64_t k = 0; k < size; k++) {
        first = rotate(first, triangles[0] + k * stride, stride, rows[0], k, size, cols, decay);
        if (has_twin)
            twin = rotate(twin, triangles[1] + k * stride, stride, rows[1], k, size, cols, decay);
    }
}

void KERNEL(leverages)(const double *p, int64_t size, const double *multipliers,
                       const double *inverses, int64_t count, double *leverages)
{
    for (int64_t j = 0; j < count; j += PANEL) {
        vreal solved[PANEL_VECTORS] = {0};
        vreal sums[PANEL_VECTORS] = {0};
        for (int64_t k = 0; k < size; k++) {
            UNROLL
            for (int v = 0; v < PANEL_VECTORS; v++) {
                const int64_t at = k * count + j + v * LANES;
                solved[v] = v_fma(-v_load(multipliers + at), solved[v], v_set(p[k]));
                sums[v] = v_fma(solved[v] * solved[v], v_load(inverses + at), sums[v]);
            }
        }
        memcpy(leverages + j, sums, sizeof sums);
    }
}
