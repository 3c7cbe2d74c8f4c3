/* The kernels that only training needs. The conventions of kernels/kernels.h hold for them too. */
#pragma once

#include "kernels/kernels.h"

/* Turns rows of scores into the gradient of the loss, in place. */
typedef struct nn__loss {
    enum { NN__SQUARED, NN__LOGISTIC, NN__SOFTMAX } kind;
    int64_t rows, cols, stride;
    void *scores;
    const void *targets;    /* laid out like the scores; -1 or +1 for NN__LOGISTIC */
    const int64_t *classes; /* for NN__SOFTMAX */
    const double *weights;  /* multiply each row's loss and gradient */
    double doubt; /* NN__SOFTMAX: the gradient is for labels that are random with this chance */
} nn__loss;

/* One step on `n_panels` columns of packed weights, each of n_inputs + 1 rows. */
typedef struct nn__step {
    int64_t n_inputs, n_panels;
    void *weights, *gradient;
    void *first_moment, *second_moment; /* SGD has no second moment */
    const int64_t *touched; /* if set: step only these inputs, and zero their gradient */
    int64_t n_touched;
    bool clears_gradient;
    double gradient_scale, rate, bias_rate, beta1, beta2;
    double decay;  /* adds this times each weight to its gradient */
    double shrink; /* takes this share off each weight, whatever its gradient */
} nn__step;

/* One table of a member of an average. Its rows, and those of its gradient, are a panel apart. */
typedef struct nn__learnt_table {
    int64_t width; /* 2 for curves, whose rows are interpolated; at most 8 */
    bool is_curve;
    const void *rows;
    void *gradient;
} nn__learnt_table;

/* A member's inputs: the encoder's shared values, and then its own from each table, times gains. */
typedef struct nn__learnt_inputs {
    int64_t n_shared, n_inputs, n_tables;
    const nn__learnt_table *tables;
    const void *gains;
    void *gain_gradient;

    const void
        *cells; /* for each row of the data: the shared values, and a position in each table */
    int64_t cell_stride;
    void *before_gains, *positions; /* of the tile in hand; the first has the tile's stride */
} nn__learnt_inputs;

/* Curves, a column of packed panels each. At knot k, one is scale (sum of its steps up to k - sum
 * of all its steps times their shares). The row after the knots, for NaN, is its own value. */
typedef struct nn__curves {
    int64_t n_knots, n_panels;
    const void *shares; /* laid out like the steps, with the scale in the last row */
} nn__curves;

/* For each of NN__POINTS points, what the rows so far say of its neighbours. */
enum { NN__POINTS = 128, NN__NEAREST = 8 };

typedef struct nn__neighbours {
    int64_t n_dimensions;
    _Alignas(NN__PANEL_BYTES) float points[32][NN__POINTS];
    int32_t own_row[NN__POINTS]; /* which is not its own neighbour */
    int32_t nearest_rows[2][NN__POINTS];
    float nearest[NN__NEAREST][NN__POINTS]; /* the squared distances, increasing */
    uint32_t octaves[NN__POINTS]; /* bit b: some row's is about 2^(b - 24); bit 0 also for less */
} nn__neighbours;

/* The perceptron rule over one tile of rows, dense or sparse. Each output has a row of `stride`
 * weights, with the bias at n_inputs. `weighted_sum` gains each update times the rows before it. */
typedef struct nn__perceptron {
    int64_t n_inputs, n_outputs, stride;
    void *weights, *weighted_sum;
    double rate;
    bool ties_are_mistakes; /* or else they go to the lower class */
    int64_t n_seen;
    int64_t n_updates;
    double weight_seen, weight_wrong;
} nn__perceptron;

/* Adds X'X, for a block of up to NN__GRAM_WORDS * rows_per_word rows, to a matrix of doubles. */
enum { NN__GRAM_WORDS = 512 };

typedef struct nn__gram_kernel {
    int64_t rows_per_word; /* the rows that one lane holds */
    int64_t word_size;
    int64_t width; /* X's stride, the packed block and the sums are padded to a multiple of this */
    double unit;   /* what a value of 1 is packed as */

    /* Packs rows as those of the block from `first_row`, a multiple of 4. */
    void (*pack)(const void *x, int64_t stride, int64_t rows, int64_t cols, void *block,
                 int64_t first_row);
    /* Adds the first `sum_rows` rows of the upper triangle, and some elements just below it. */
    void (*add)(const void *block, int64_t rows, int64_t cols, double *sums, int64_t sum_rows,
                int64_t stride);
} nn__gram_kernel;

/* Weighted sums for each column, over the values that lie in [low, high]. */
typedef struct nn__moments {
    double *low, *high, *shift;
    double *weight, *zero_weight;
    double *sum, *squares; /* of the values less `shift` */
    double *smallest, *largest;
} nn__moments;

enum { NN__FOLD_ROWS = 96 };

typedef struct nn__training_kernels {
    /* Returns the weighted sum of the rows' losses. */
    double (*loss)(const nn__loss *loss);
    void (*step)(const nn__step *step);
    void (*perceptron)(nn__perceptron *state, const nn__tile *x, const int64_t *classes,
                       const double *weights);
    /* G += X' D for a sparse X. */
    void (*sparse_gradient)(const nn__tile *x, nn__panels deltas, int64_t n_units,
                            nn__panels gradient);

    /* Fills a tile with the inputs of some rows; and adds up the gradients, given those of the
     * tile. */
    void (*gather_inputs)(const nn__learnt_inputs *inputs, nn__rows rows, const nn__tile *tile);
    void (*scatter_inputs)(const nn__learnt_inputs *inputs, const nn__tile *deltas);
    /* Values from steps; and the steps' gradient from the values', which it zeroes. The values have
     * one row more than the steps. */
    void (*sum_steps)(const nn__curves *curves, const void *steps, void *values);
    void (*step_gradient)(const nn__curves *curves, void *of_values, void *of_steps);
    const nn__gram_kernel *gram;

    /* In float32 alone: meets `count` rows of 32 values, which are numbered from `first`. */
    void (*meet_rows)(nn__neighbours *neighbours, const float *rows, int64_t count, int32_t first);

    /* The rest exist in float64 alone. */

    void (*add_moments)(const double *x, int64_t stride, int64_t rows, int64_t cols,
                        const double *weights, const nn__moments *moments);
    /* Scales `size` rows of `cols` values by `decay`, and rotates a row into them until its first
     * `size` values are spent. The rest of it is what the triangle cannot explain. A second
     * triangle, unless it is NULL, takes its own row while the first waits for its roots. */
    void (*rotate_in)(double *const triangles[2], int64_t stride, int64_t size, int64_t cols,
                      double decay, double *const rows[2]);
    /* The same for one triangle, no decay, and up to NN__FOLD_ROWS rows, perhaps triangular. */
    void (*reflect_in)(double *triangle, int64_t stride, int64_t size, int64_t cols,
                       const nn__tile *block, bool is_triangular);
    /* p' (L D L')^-1 p for a row p and `count` unit bidiagonal L. Row k of `multipliers` holds each
     * L's element (k, k - 1), and row k of `inverses` each 1 / D(k, k). `count` is whole panels. */
    void (*leverages)(const double *p, int64_t size, const double *multipliers,
                      const double *inverses, int64_t count, double *leverages);
} nn__training_kernels;

typedef struct nn__training_isa {
    const nn__training_kernels *f32, *f64;
    const nn__gram_kernel *gram8; /* rounds floats in [-1, 1] to 255 levels */
} nn__training_isa;

/* In the order of nn__isas. */
extern const nn__training_isa nn__training_isas[];

static inline const nn__training_isa *nn__current_training_isa(void)
{
    return &nn__training_isas[nn__current_isa() - nn__isas];
}

static inline const nn__training_kernels *nn__training_for(int32_t type)
{
    return type == NN_F32 ? nn__current_training_isa()->f32 : nn__current_training_isa()->f64;
}
