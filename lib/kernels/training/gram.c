/* X'X for a block of rows, in reals or, with GRAM8, in 8-bit integers.
 *
 * The block is packed in bands of WIDTH columns, each NN__GRAM_WORDS words deep. A word is one
 * real, or the DOT_DEPTH small integers that one lane of v_dot multiplies. */
#include "kernels/elementary.h"
#include "kernels/training/declare.h"

#ifdef GRAM8
typedef integer word;
typedef vint vword;
enum { WORD_ROWS = DOT_DEPTH, UNIT = 127, BIAS_BITS = DOT_BIAS ? (int32_t)0x80808080U : 0 };
_Static_assert(255LL * UNIT * WORD_ROWS * NN__GRAM_WORDS <= INT32_MAX,
               "a block's sums fit 32 bits");

INLINE vword multiply_add(vword sum, word a, vword b)
{
    return v_dot(sum, a - (vint){0}, b);
}

INLINE vword pack_word(const real *x, int64_t stride, int64_t rows)
{
    enum { BITS = 32 / WORD_ROWS };
    vbits packed = {0};
    UNROLL
    for (int i = 0; i < WORD_ROWS; i++) {
        const vreal value = i < rows ? v_load(x + i * stride) : v_set(0);
        const vbits level =
            (vbits)v_fma(value, v_set(UNIT), v_set(rounder)) - (vbits)v_set(rounder);
        packed |= level << (32 - BITS) >> (32 - BITS - i * BITS);
    }
    return (vword)packed;
}
#else
typedef real word;
typedef vreal vword;
enum { WORD_ROWS = 1, UNIT = 1, BIAS_BITS = 0 };

INLINE vword multiply_add(vword sum, word a, vword b)
{
    return v_fma(v_set(a), b, sum);
}

INLINE vword pack_word(const real *x, int64_t stride, int64_t rows)
{
    (void)stride, (void)rows;
    return v_load(x);
}
#endif

enum {
    WIDTH = GRAM_VECTORS * LANES,
    BAND_VECTORS = NN__GRAM_WORDS * GRAM_VECTORS,
    /* This many bands stay in the L2 cache while the columns to their left pass over them. */
    CACHED_BANDS = (VECTOR_BYTES < 64 ? 256 : 512) * 1024 / (BAND_VECTORS * VECTOR_BYTES)
};

/* The bits of a word from each of GRAM_ROWS columns. */
typedef integer strip_row __attribute__((vector_size(GRAM_ROWS * sizeof(word))));

static void pack(const void *x, int64_t stride, int64_t rows, int64_t cols, void *block,
                 int64_t first_row)
{
    for (int64_t j = 0; j < cols; j += WIDTH) {
        vword *target =
            (vword *)block + j / WIDTH * BAND_VECTORS + first_row / WORD_ROWS * GRAM_VECTORS;
        for (int64_t i = 0; i < rows; i += WORD_ROWS) {
            UNROLL
            for (int v = 0; v < GRAM_VECTORS; v++)
                *target++ =
                    pack_word((const real *)x + i * stride + j + v * LANES, stride, rows - i);
        }
    }
}

/* GRAM_ROWS rows of the result, against one band. */
INLINE void add_tile(const word *strip, const vword *band, int64_t words, const vword *start,
                     double *sums, int64_t stride)
{
    vword tile[GRAM_ROWS][GRAM_VECTORS];
    UNROLL
    for (int i = 0; i < GRAM_ROWS; i++) {
        UNROLL
        for (int v = 0; v < GRAM_VECTORS; v++)
            tile[i][v] = start[v];
        UNROLL
        for (int j = 0; j < WIDTH; j += NN__PANEL_BYTES / sizeof(double))
            __builtin_prefetch(sums + i * stride + j, 1);
    }

    _Pragma("GCC unroll 4") for (int64_t k = 0; k < words;
                                 k++, strip += GRAM_ROWS, band += GRAM_VECTORS)
    {
        UNROLL
        for (int i = 0; i < GRAM_ROWS; i++) {
            UNROLL
            for (int v = 0; v < GRAM_VECTORS; v++)
                tile[i][v] = multiply_add(tile[i][v], strip[i], band[v]);
        }
    }

    word results[GRAM_ROWS][WIDTH];
    UNROLL
    for (int i = 0; i < GRAM_ROWS; i++) {
        UNROLL
        for (int v = 0; v < GRAM_VECTORS; v++)
            memcpy(&results[i][v * LANES], &tile[i][v], sizeof(vword));
    }
    for (int i = 0; i < GRAM_ROWS; i++)
        for (int j = 0; j < WIDTH; j++)
            sums[i * stride + j] += results[i][j];
}

/* Where v_dot needs one operand biased, the sums start at minus what the bias will add. */
INLINE void cancel_bias(const vword *band, int64_t words, vword start[GRAM_VECTORS])
{
    for (int v = 0; v < GRAM_VECTORS; v++) {
        vword added = {0};
        for (int64_t k = 0; BIAS_BITS != 0 && k < words; k++)
            added = multiply_add(added, BIAS_BITS, band[k * GRAM_VECTORS + v]);
        start[v] = -added;
    }
}

static void add(const void *block, int64_t rows, int64_t cols, double *sums, int64_t sum_rows,
                int64_t stride)
{
    const vword *bands = block;
    const int64_t words = nn__ceil_div(rows, WORD_ROWS);
    const int64_t n_bands = nn__ceil_div(cols, WIDTH);

    for (int64_t first = 0; first < n_bands; first += CACHED_BANDS) {
        const int64_t end = nn__min(first + CACHED_BANDS, n_bands);
        vword starts[CACHED_BANDS][GRAM_VECTORS];
        for (int64_t b = first; b < end; b++)
            cancel_bias(bands + b * BAND_VECTORS, words, starts[b - first]);

        for (int64_t row = 0; row < nn__min(sum_rows, end * WIDTH); row += GRAM_ROWS) {
            /* These few columns are copied together, to stay in the L1 cache. */
            const word *source = (const word *)(bands + row / WIDTH * BAND_VECTORS) + row % WIDTH;
            word strip[NN__GRAM_WORDS * GRAM_ROWS];
            for (int64_t k = 0; k < words; k++) {
                strip_row copied;
                memcpy(&copied, source + k * WIDTH, sizeof copied);
                copied ^= BIAS_BITS;
                memcpy(strip + k * GRAM_ROWS, &copied, sizeof copied);
            }
            for (int64_t b = nn__max(first, row / WIDTH); b < end; b++)
                add_tile(strip, bands + b * BAND_VECTORS, words, starts[b - first],
                         sums + row * stride + b * WIDTH, stride);
        }
    }
}

#ifdef GRAM8
const nn__gram_kernel KERNEL(gram8) = {WORD_ROWS, sizeof(word), WIDTH, UNIT, pack, add};
#else
const nn__gram_kernel KERNEL(gram) = {WORD_ROWS, sizeof(word), WIDTH, UNIT, pack, add};
#endif
