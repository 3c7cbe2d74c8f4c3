/* Distances from a few points, which lie in the lanes, to many rows. */
#include "kernels/training/declare.h"

enum { VECTORS = 4 };

INLINE void insert(nn__neighbours *n, int at, vreal square, int32_t row)
{
    vint rows = (vint){0} + row;
    for (int k = 0; k < NN__NEAREST; k++) {
        const vreal kept = v_load(&n->nearest[k][at]);
        if (k < 2) {
            vint *kept_rows = (vint *)&n->nearest_rows[k][at];
            const vint swapped = (square < kept) & (*kept_rows ^ rows);
            *kept_rows ^= swapped;
            rows ^= swapped;
        }
        v_store(&n->nearest[k][at], v_min(square, kept));
        square = v_max(square, kept);
    }
}

void KERNEL(meet_rows)(nn__neighbours *n, const float *rows, int64_t count, int32_t first)
{
    for (int64_t i = 0; i < count; i++) {
        const int32_t row = (int32_t)((first + i) & INT32_MAX);
        for (int point = 0; point < NN__POINTS; point += VECTORS * LANES) {
            /* By differences, since those of copies would be lost in the rounding of products. */
            vreal squares[VECTORS] = {0};
            for (int64_t d = 0; d < n->n_dimensions; d++) {
                UNROLL
                for (int v = 0; v < VECTORS; v++) {
                    const vreal difference =
                        v_load(&n->points[d][point + v * LANES]) - rows[32 * i + d];
                    squares[v] = v_fma(difference, difference, squares[v]);
                }
            }
            UNROLL
            for (int v = 0; v < VECTORS; v++) {
                const int at = point + v * LANES;
                const vint is_own = *(const vint *)&n->own_row[at] == row;
                const vreal square = v_select(is_own, v_set(INFINITY), squares[v]);
                if (v_equal(v_min(square, v_load(&n->nearest[NN__NEAREST - 1][at])), square))
                    insert(n, at, square, row);
                const vbits octave = ((vbits)v_clamp(square, 0x1p-24F, 0x1p7F) >> 23) - (127 - 24);
                *(vbits *)&n->octaves[at] |= ((vbits){0} + 1) << octave;
            }
        }
    }
}
