/* The kernels of prediction: one table for each instruction set and precision, chosen at run time.
 *
 * A `void *` here points to reals of the table's precision, and strides count reals. Kernels work
 * in whole vectors, so the rows of the library's own matrices are padded to whole panels; a kernel
 * may read and write that padding. The caller's memory has none: only conversions touch it. */
#pragma once

#include "base/element.h"
#include "kernels/lookup.h"

#include <string.h>

/* A panel is one cache line of a row: 16 floats or 8 doubles, on every instruction set. */
enum { NN__PANEL_BYTES = 64 };

/* A product applies the first ones itself, and only those have slopes. NN__RBF is e^z, for z <= 0.
 */
enum { NN__IDENTITY, NN__SIGN, NN__TANH, NN__SIGMOID, NN__RELU, NN__N_FUSED_ACTIVATIONS };
enum { NN__SINE = NN__N_FUSED_ACTIVATIONS, NN__RBF, NN__N_ACTIVATIONS };

/* Element (i, j) is at i * row_stride + j / panel * panel_stride + j % panel. That describes a
 * row-major matrix, and also packed weights, in which each column of panels is contiguous. */
typedef struct nn__panels {
    void *values;
    int64_t row_stride;
    int64_t panel_stride;
} nn__panels;

/* Rows of a matrix: `count` of them from `first`, or, if `index` is set, the rows that it lists
 * from index[first]. */
typedef struct nn__rows {
    const int64_t *index;
    int64_t first;
    int64_t count;
} nn__rows;

static inline int64_t nn__row(nn__rows rows, int64_t i)
{
    return rows.index ? rows.index[rows.first + i] : rows.first + i;
}

typedef struct nn__entry {
    int64_t index;
    double value;
} nn__entry;

/* List i is the entries from starts[i] up to starts[i + 1], in increasing order of index, but
 * for values that an encoder has gained in a stream. */
typedef struct nn__sparse {
    int64_t *starts;
    nn__entry *entries;
} nn__sparse;

/* x becomes (x - center) * gain, kept within +-limit. With `fills`, NaN stands for the mean. Each
 * array has a panel of padding. */
typedef struct nn__scaling {
    double *center;
    double *gain;
    double *limit;
    double *mean;
    bool fills;
} nn__scaling;

/* C = f(A B + bias), where f is the activation. With `outputs`, C = (A B) f'(z) instead, where
 * `outputs` holds f(z) and is laid out like C. The order of each sum follows from the shape of B,
 * so a row's result does not depend on the rows beside it. With an activation, C is row-major. */
typedef struct nn__product {
    int64_t rows, depth, cols;
    const void *a;
    int64_t a_row_stride, a_depth_stride;
    nn__panels b, c;
    const void *outputs;
    int activation;
    bool has_bias; /* the bias is row `depth` + `rows_before_bias` of B */
    int64_t rows_before_bias;
    bool has_zeros;  /* most of A is 0, in padded rows; there is a bias, and no slope */
    bool accumulate; /* start from C, with no bias */
} nn__product;

/* Rows of features after scaling, or of a layer's values: `values` if dense, and otherwise
 * `sparse`.
 *
 * A transposed tile has exactly NN__TRANSPOSED_PANELS panels of rows, and holds one whole column
 * after another, `stride` apart. With rows in the lanes, no layer is padded to whole vectors, and
 * a label needs no search across lanes. The results are the same, to the bit. */
typedef struct nn__tile {
    int64_t rows;
    void *values;
    int64_t stride;
    nn__sparse sparse;
    bool is_transposed;
} nn__tile;

enum { NN__TRANSPOSED_PANELS = 4 };

typedef struct nn__kernels {
    int32_t type;  /* NN_F32 or NN_F64 */
    int64_t size;  /* bytes in a real */
    int64_t panel; /* reals in a panel */

    /* Copies rows of a dense view, of any type and strides, through `scaling` if it is set.
     * Returns false if a value was not finite. */
    bool (*convert)(const nn_matrix *source, nn__rows rows, const nn__scaling *scaling,
                    void *target, int64_t stride);
    /* Adds what tables give to rows that `convert` has written, which have a panel of room past
     * their last value. Returns false if a code was no whole number. */
    bool (*look_up)(const nn__tables *tables, const nn_matrix *source, nn__rows rows, void *target,
                    int64_t stride);
    void (*transpose)(nn__panels source, int64_t rows, int64_t cols, nn__panels target);

    void (*multiply)(const nn__product *product);
    void (*activate)(int activation, const void *z, void *values, int64_t count);

    bool (*are_finite)(const nn__tile *tile, int64_t cols);
    /* The first largest column of each row. */
    void (*best_columns)(const void *scores, int64_t stride, int64_t rows, int64_t cols,
                         int64_t *best);
    /* In place: the logistic function or softmax of a s + b s |s|, where link is (a, b). */
    void (*probabilities)(void *scores, int64_t stride, int64_t rows, int64_t cols,
                          const double link[2], bool is_softmax);

    /* Z = X W + bias for a sparse X and packed weights, whose row `n_inputs` is the bias. */
    void (*sparse_rows)(const nn__tile *x, nn__panels weights, int64_t n_inputs, int64_t n_units,
                        void *z, int64_t stride);
    /* Z = X W + bias for a dense X and a list of inputs for each unit. `scratch` holds
     * NN__SPARSE_ROWS reals for each input, or a panel of them for a single row. */
    void (*sparse_units)(const nn__tile *x, int64_t n_inputs, nn__sparse by_unit,
                         const void *biases, int64_t n_units, void *scratch, void *z,
                         int64_t stride);
    /* The same for a sparse X and a list of units for each input. */
    void (*sparse_both)(const nn__tile *x, nn__sparse by_input, const void *biases, int64_t n_units,
                        void *z, int64_t stride);

    /* The same jobs on a transposed tile. `scaling` must be set, and `weights` are packed, with the
     * bias in row `n_inputs`. */
    bool (*convert_transposed)(const nn_matrix *source, int64_t first, const nn__scaling *scaling,
                               void *target);
    void (*dense_transposed)(const void *x, const void *weights, int64_t n_inputs, int64_t n_units,
                             int activation, void *z);
    void (*sparse_transposed)(const void *x, nn__sparse by_unit, const void *biases,
                              int64_t n_units, void *z);
    void (*best_transposed)(const void *scores, int64_t cols, int64_t *best);
    void (*probabilities_transposed)(void *scores, int64_t cols, const double link[2],
                                     bool is_softmax);

    /* These two exist in float64 alone. R is the upper triangle of a row-major matrix. */

    /* x = R^-1 x. */
    void (*solve)(const double *triangle, int64_t stride, int64_t size, double *x);
    /* Each row x becomes -x R^-1. */
    void (*whiten)(const double *triangle, int64_t stride, int64_t size, double *x,
                   int64_t x_stride, int64_t rows);
} nn__kernels;

enum { NN__SPARSE_ROWS = 64 };

typedef struct nn__isa {
    const char *name;
    bool (*is_supported)(void);
    const nn__kernels *f32, *f64;
} nn__isa;

/* Every instruction set in this build, slowest first, up to one with no name. */
extern const nn__isa nn__isas[];

/* The fastest that the CPU supports, and not above the one named by the variable NN_ISA. */
const nn__isa *nn__current_isa(void);

static inline const nn__kernels *nn__kernels_for(int32_t type)
{
    return type == NN_F32 ? nn__current_isa()->f32 : nn__current_isa()->f64;
}

/* A stride for rows of `cols` reals. Long rows take an odd number of panels, so that walking down
 * a column does not keep hitting one set of the cache. */
static inline int64_t nn__stride(const nn__kernels *kernels, int64_t cols)
{
    const int64_t padded = (cols + kernels->panel - 1) & -kernels->panel;
    return padded > 4 * kernels->panel ? padded | kernels->panel : padded;
}

static inline void *nn__at(const nn__kernels *kernels, const void *reals, int64_t offset)
{
    return (char *)reals + offset * kernels->size;
}

static inline double nn__get(const nn__kernels *kernels, const void *reals, int64_t offset)
{
    return nn__load(reals, kernels->type == NN_F32 ? NN_F32 : NN_F64, offset);
}

static inline void nn__put(const nn__kernels *kernels, void *reals, int64_t offset, double value)
{
    nn__store(reals, kernels->type, offset, value);
}

static inline int64_t nn__transposed_rows(const nn__kernels *kernels)
{
    return NN__TRANSPOSED_PANELS * kernels->panel;
}

static inline int64_t nn__tile_offset(const nn__tile *tile, int64_t row, int64_t col)
{
    return tile->is_transposed ? col * tile->stride + row : row * tile->stride + col;
}

static inline double nn__tile_get(const nn__kernels *kernels, const nn__tile *tile, int64_t row,
                                  int64_t col)
{
    return nn__get(kernels, tile->values, nn__tile_offset(tile, row, col));
}

static inline nn__panels nn__row_major(const nn__kernels *kernels, const void *values,
                                       int64_t stride)
{
    return (nn__panels){(void *)values, stride, kernels->panel};
}

/* Copies `cols` columns of a dense tile to rows of either precision. */
static inline void nn__copy_tile(const nn__kernels *from, const nn__tile *tile, int64_t cols,
                                 const nn__kernels *to, void *target, int64_t stride)
{
    if (from == to && cols >= to->panel && !tile->is_transposed) {
        for (int64_t i = 0; i < tile->rows; i++)
            memcpy(nn__at(to, target, i * stride), nn__at(from, tile->values, i * tile->stride),
                   cols * to->size);
        return;
    }
    const nn_matrix view =
        nn_matrix_strided(from->type, tile->values, tile->rows, cols, nn__tile_offset(tile, 1, 0),
                          nn__tile_offset(tile, 0, 1));
    to->convert(&view, (nn__rows){NULL, 0, tile->rows}, NULL, target, stride);
}
