/* Distances from a few points, which lie in the lanes, to many rows. */
#include "kernels/training/declare.h"

enum { VECTORS = 4 };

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
                const vint is_nearer = square < v_load(&n->nearest[at]);
                vint *nearest_row = (vint *)&n->nearest_row[at];
                *nearest_row = (is_nearer & row) | (~is_nearer & *nearest_row);
                v_store(&n->nearest[at], v_min(square, v_load(&n->nearest[at])));
                const vbits octave = ((vbits)v_clamp(square, 0x1p-24F, 0x1p7F) >> 23) - (127 - 24);
                *(vbits *)&n->octaves[at] |= ((vbits){0} + 1) << octave;
            }
        }
    }
}
