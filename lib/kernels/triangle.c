/* Substitution in a triangular factor, whose part below the diagonal is zero. */
#include "kernels/vector.h"

/* A square on the diagonal, made ready for substitution within one vector. */
typedef struct corner {
    vreal multipliers[LANES]; /* what each lane adds to the lanes that are solved after it */
    vreal minus_inverses;     /* of the diagonal */
    int64_t size;
} corner;

INLINE vreal v_lane(vreal v, int lane)
{
    return v_shuffle(v, v, lane - (vint){0});
}

/* Forward is for x R^-1, and backward for R^-1 x. Lanes past `size` act as the identity. */
INLINE corner corner_at(const double *square, int64_t stride, int64_t size, bool is_forward)
{
    corner c = {.size = size};
    vreal diagonal = v_set(1);
    UNROLL
    for (int k = 0; k < LANES; k++) {
        c.multipliers[k] = v_set(0);
        if (k < size) {
            const vreal row = v_load(square + k * stride);
            diagonal = v_select(v_lanes() == k, row, diagonal);
            c.multipliers[k] = v_select((v_lanes() > k) & (v_lanes() < size), row, v_set(0));
        }
    }
    if (!is_forward)
        v_transpose(c.multipliers);
    c.minus_inverses = -1 / diagonal;
    UNROLL
    for (int k = 0; k < LANES; k++)
        c.multipliers[k] *= v_lane(c.minus_inverses, k);
    return c;
}

/* Returns minus the solution. Moving a lane is slow, so the next unknown is taken out of x a step
 * early, and gets that step on its own. */
INLINE vreal substitute(const corner *c, vreal x, bool is_forward)
{
    x = c->size < LANES ? v_first(x, c->size, 0) : x;
    vreal unknown = v_lane(x, is_forward ? 0 : LANES - 1);
    UNROLL
    for (int step = 0; step < LANES - 1; step++) {
        const int k = is_forward ? step : LANES - 1 - step;
        const int next = is_forward ? k + 1 : k - 1;
        vreal following = v_lane(x, next);
        if (k < c->size) {
            following = v_fma(unknown, v_lane(c->multipliers[k], next), following);
            x = v_fma(unknown, c->multipliers[k], x);
        }
        unknown = following;
    }
    return x * c->minus_inverses;
}

void KERNEL(solve)(const double *triangle, int64_t stride, int64_t size, double *x)
{
    /* A vector's worth of rows at a time: their products with what is solved, then the corner. */
    const int64_t last = (size - 1) & -(int64_t)LANES;
    corner c = corner_at(triangle + last * stride + last, stride, size - last, false);
    const vreal tail = substitute(&c, -v_load(x + last), false);
    v_store(x + last, tail);

    for (int64_t first = last - LANES; first >= 0; first -= LANES) {
        const double *rows = triangle + first * stride;
        c = corner_at(rows + first, stride, LANES, false);
        vreal sums[LANES];
        UNROLL
        for (int i = 0; i < LANES; i++)
            sums[i] = v_first(v_load(rows + i * stride + last), size - last, 0) * tail;
        for (int64_t j = last - LANES; j > first; j -= LANES) {
            UNROLL
            for (int i = 0; i < LANES; i++)
                sums[i] = v_fma(v_load(rows + i * stride + j), v_load(x + j), sums[i]);
        }
        v_store(x + first, substitute(&c, v_reduce_each(sums, false) - v_load(x + first), false));
    }
}

/* Solves columns [first, first + size) of each row, and takes them out of those up to `end`. */
INLINE void whiten_vector(const double *triangle, int64_t stride, int64_t first, int64_t size,
                          int64_t end, const nn__tile *x)
{
    const double *upper = triangle + first * stride;
    const corner c = corner_at(upper + first, stride, size, true);
    for (int64_t i = 0; i < x->rows; i++) {
        double *row = (double *)x->values + i * x->stride;
        const vreal solved = substitute(&c, v_load(row + first), true);
        v_store(row + first, solved);
        for (int64_t j = first + LANES; j < end; j += LANES) {
            vreal sums[2] = {v_load(row + j), v_set(0)};
            UNROLL
            for (int k = 0; k < LANES; k++)
                sums[k % 2] = v_fma(v_lane(solved, k), v_load(upper + k * stride + j), sums[k % 2]);
            v_store(row + j, sums[0] + sums[1]);
        }
    }
}

/* Keeping the solved part negated turns each block's subtraction into a plain product. */
void KERNEL(whiten)(const double *triangle, int64_t stride, int64_t size, double *x,
                    int64_t x_stride, int64_t rows)
{
    enum { BLOCK = 8 * PANEL };
    const nn__tile tile = {.rows = rows, .values = x, .stride = x_stride};
    for (int64_t first = 0; first < size; first += BLOCK) {
        const int64_t end = nn__min(first + BLOCK, size);
        const nn__product product = {.rows = rows,
                                     .depth = first,
                                     .cols = end - first,
                                     .a = x,
                                     .a_row_stride = x_stride,
                                     .a_depth_stride = 1,
                                     .b = {(double *)triangle + first, stride, PANEL},
                                     .c = {x + first, x_stride, PANEL},
                                     .accumulate = true};
        if (first > 0)
            KERNEL(multiply)(&product);
        int64_t k = first;
        for (; k + LANES <= end; k += LANES)
            whiten_vector(triangle, stride, k, LANES, end, &tile);
        if (k < end)
            whiten_vector(triangle, stride, k, end - k, end, &tile);
    }
}
