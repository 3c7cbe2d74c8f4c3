/* Work on a triangular factor that is too fine for BLAS calls, or that prediction needs. The part
 * below the diagonal is zero, so loops may start at the whole vector before it. */
#include "kernels/vector.h"

INLINE int64_t whole_vector_before(int64_t col)
{
    return col & -(int64_t)LANES;
}

void KERNEL(rotate_in)(double *triangle, int64_t stride, int64_t size, int64_t cols, double decay,
                       double *row)
{
    for (int64_t k = 0; k < size; k++) {
        /* The Givens rotation that zeroes row[k] against the diagonal. */
        double *upper = triangle + k * stride;
        const double a = decay * upper[k];
        const double b = row[k];
        const double square = a * a + b * b;
        const bool rotates = square > 1e-290;
        const double inverse = rotates ? sqrt(square) * (1 / square) : 0;
        const double cosine = rotates ? a * inverse : 1;
        const double sine = b * inverse;

        for (int64_t j = whole_vector_before(k); j < cols; j += LANES) {
            const vreal u = v_load(upper + j) * decay;
            const vreal x = v_load(row + j);
            const vreal rotated = v_fma(u, v_set(cosine), x * sine);
            /* What forgetting has all but erased becomes 0 before it becomes denormal. */
            v_store(upper + j, v_select(v_abs(rotated) < 1e-140, v_set(0), rotated));
            v_store(row + j,
                    v_select(v_lanes() + j > k, v_fma(x, v_set(cosine), u * -sine), v_set(0)));
        }
    }
}

void KERNEL(solve)(const double *triangle, int64_t stride, int64_t size, double *x)
{
    /* A vector's worth of rows at a time: their products with what is solved, then the corner. */
    for (int64_t first = whole_vector_before(size - 1); first >= 0; first -= LANES) {
        const int64_t rows = nn__min(LANES, size - first);
        const double *corner = triangle + first * stride + first;
        vreal sums[LANES] = {0};
        for (int64_t j = LANES; first + j < size; j += LANES) {
            const vreal solved = v_first(v_load(x + first + j), size - first - j, 0);
            UNROLL
            for (int i = 0; i < LANES; i++)
                sums[i] = v_fma(v_load(corner + i * stride + j), solved, sums[i]);
        }
        for (int64_t i = rows - 1; i >= 0; i--) {
            double rest = x[first + i] - v_sum_lanes(sums[i])[0];
            for (int64_t j = rows - 1; j > i; j--)
                rest -= corner[i * stride + j] * x[first + j];
            x[first + i] = rest * (1 / corner[i * stride + i]);
        }
    }
}

/* Keeping the solved part negated turns each block's subtraction into a plain product. */
void KERNEL(whiten)(const double *triangle, int64_t stride, int64_t size, double *x,
                    int64_t x_stride, int64_t rows)
{
    enum { BLOCK = 4 * PANEL };
    for (int64_t first = 0; first < size; first += BLOCK) {
        const int64_t end = nn__min(first + BLOCK, size);
        KERNEL(multiply)
        (&(nn__product){.rows = rows,
                        .depth = first,
                        .cols = end - first,
                        .a = x,
                        .a_row_stride = x_stride,
                        .a_depth_stride = 1,
                        .b = {(double *)triangle + first, stride, PANEL},
                        .c = {x + first, x_stride, PANEL},
                        .accumulate = true});
        for (int64_t k = first; k < end; k++) {
            const double *upper = triangle + k * stride;
            const double factor = -1 / upper[k];
            for (double *row = x; row < x + rows * x_stride; row += x_stride) {
                const vreal solved = v_set(row[k] * factor);
                int64_t j = whole_vector_before(k);
                const vreal head = v_fma(solved, v_load(upper + j), v_load(row + j));
                v_store(row + j, v_select(v_lanes() + j == k, solved, head));
                for (j += LANES; j < end; j += LANES)
                    v_store(row + j, v_fma(solved, v_load(upper + j), v_load(row + j)));
            }
        }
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
