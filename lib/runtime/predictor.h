/* All that a model needs in order to predict: an encoder, layers, and an output stage. */
#pragma once

#include "runtime/layer.h"
#include "runtime/output.h"
#include "runtime/reader.h"

/* In all but the first, the last layer is not valid. */
enum { NN__READY, NN__SOLVE_DUE, NN__AWAITS_ROWS, NN__N_READINESSES };

typedef struct nn__predictor {
    const nn__kernels *kernels; /* and with them, the precision */
    int64_t readiness;
    nn__encoder encoder;
    int64_t n_layers;
    nn__layer *layers;
    nn__output_stage output;
} nn__predictor;

static inline nn__layer *nn__output_layer(const nn__predictor *predictor)
{
    return &predictor->layers[predictor->n_layers - 1];
}

static inline int64_t nn__n_outputs(const nn__predictor *predictor)
{
    return nn__output_layer(predictor)->n_units;
}

/* Of the last hidden layer. */
static inline int64_t nn__n_hidden(const nn__predictor *predictor)
{
    return nn__n_activated(nn__output_layer(predictor) - 1);
}

nn__predictor nn__predictor_copy(nn__arena *arena, const nn__predictor *predictor);

/* The most units in a layer. */
int64_t nn__widest_layer(const nn__predictor *predictor);

/* About the multiply-adds for a row that stores `row_values` values. */
double nn__predictor_work(const nn__predictor *predictor, double row_values);

/* The part of that work which goes to padding, and which a transposed tile is spared. */
double nn__padding_work(const nn__predictor *predictor);

/* Fails unless it is a chain of whole layers on scaled columns, whose weights a caller can use.
 * `option` is the one that asks for such a network. */
nn_status nn__require_plain(const nn__predictor *predictor, const char *option);

/* The inputs of a plain predictor's layer, as the caller counts them. */
static inline int64_t nn__plain_inputs(const nn__predictor *predictor, int64_t layer)
{
    return layer == 0 ? predictor->encoder.n_features : predictor->layers[layer].n_inputs;
}

/* Sets a unit's weights and then its bias, in the caller's units. `weights` has room for twice as
 * many values. */
void nn__get_plain_unit(const nn__predictor *predictor, int64_t layer, int64_t unit,
                        double *weights);

/* Fills layer `index` from a layer of the same shape in the caller's units. */
nn_status nn__predictor_adopt_layer(nn__arena *scratch, const nn__predictor *predictor,
                                    int64_t index, const nn__layer *given);

/* Where a forward pass keeps its values: two tiles in turn, and a sparse layer's scratch. */
typedef struct nn__workspace {
    void *tiles[2];
    void *scratch;
} nn__workspace;

nn__workspace nn__workspace_create(nn__arena *arena, const nn__predictor *predictor, int64_t rows,
                                   nn__tile_kind input);

/* How many rows to take through the network at a time. */
int64_t nn__tile_rows(const nn__predictor *predictor);

/* Whether dense rows go through all the layers faster in transposed tiles. */
bool nn__gains_by_transposing(const nn__predictor *predictor);

/* The values after the first `n_layers` layers, transposed if x is. */
nn__tile nn__forward(const nn__predictor *predictor, int64_t n_layers, const nn__tile *x,
                     const nn__workspace *workspace);

/* The class of each row of scores. */
void nn__classes_of(const nn__predictor *predictor, const nn__tile *scores, int64_t *classes);
