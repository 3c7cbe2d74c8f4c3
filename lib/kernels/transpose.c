#include "kernels/vector.h"

/* A square of LANES x LANES, or its top left corner. Missing rows read as zeros. */
INLINE void transpose_square(const real *source, int64_t source_stride, int64_t rows, int64_t cols,
                             real *target, int64_t target_stride)
{
    vreal square[LANES];
    UNROLL
    for (int i = 0; i < LANES; i++)
        square[i] = i < rows ? v_load(source + i * source_stride) : v_set(0);
    v_transpose(square);
    UNROLL
    for (int j = 0; j < LANES; j++)
        if (j < cols)
            v_store(target + j * target_stride, square[j]);
}

void KERNEL(transpose)(nn__panels source, int64_t rows, int64_t cols, nn__panels target)
{
    /* A band of rows at a time, so that both sides use whole cache lines. */
    enum { BAND = 2 * PANEL };
    for (int64_t band = 0; band < rows; band += BAND) {
        for (int64_t j = 0; j < cols; j += LANES) {
            for (int64_t i = band; i < nn__min(band + BAND, rows); i += LANES) {
                const real *from = element(source, i, j);
                real *to = element(target, j, i);
                if (i + LANES <= rows && j + LANES <= cols)
                    transpose_square(from, source.row_stride, LANES, LANES, to, target.row_stride);
                else
                    transpose_square(from, source.row_stride, rows - i, cols - j, to,
                                     target.row_stride);
            }
        }
    }
}
