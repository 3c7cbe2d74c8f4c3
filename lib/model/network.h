/* What every fitted model is: a scaler, a stack of layers, and the meaning of their outputs. */
#pragma once

#include "data/dataset.h"
#include "data/reader.h"
#include "model/layer.h"

typedef struct nn__network {
    const nn__kernels *kernels; /* and with them, the precision */
    int64_t task;
    int64_t activation; /* of every layer but the last */
    nn__scaler scaler;
    int64_t n_layers;
    nn__layer *layers;
    nn__target_scaler targets; /* a regressor's */
    nn__labels labels;         /* a classifier's */
    double link[2];            /* a score s has the logit link[0] s + link[1] s |s| */
} nn__network;

static inline nn__layer *nn__output_layer(const nn__network *network)
{
    return &network->layers[network->n_layers - 1];
}

static inline int64_t nn__n_outputs(const nn__network *network)
{
    return nn__output_layer(network)->n_units;
}

static inline int nn__layer_activation(const nn__network *network, int64_t layer)
{
    return layer < network->n_layers - 1 ? (int)network->activation : NN__IDENTITY;
}

/* The target scaler that changes nothing. */
nn__target_scaler nn__target_scaler_create(nn__arena *arena, int64_t n_targets);

nn__network nn__network_copy(nn__arena *arena, const nn__network *network);

/* The most units in a layer. */
int64_t nn__widest_layer(const nn__network *network);

/* About the multiply-adds for a row that stores `row_values` values. */
double nn__network_work(const nn__network *network, double row_values);

/* The part of that work which goes to padding, and which a transposed tile is spared. */
double nn__padding_work(const nn__network *network);

/* Converts a unit's weights and bias, as nn__layer_get_unit lays them out, between the network's
 * units and the caller's. Only the first and last layers differ. */
void nn__unit_to_caller(const nn__network *network, int64_t layer, int64_t unit, double *weights);
void nn__unit_from_caller(const nn__network *network, int64_t layer, int64_t unit, double *weights);

/* Fills layer `index` from a layer of the same shape in the caller's units. */
nn_status nn__network_adopt_layer(nn__arena *scratch, const nn__network *network, int64_t index,
                                  const nn__layer *given);

/* Where a forward pass keeps its values: two tiles that take turns, and a sparse layer's scratch.
 */
typedef struct nn__workspace {
    void *tiles[2];
    void *scratch;
} nn__workspace;

nn__workspace nn__workspace_create(nn__arena *arena, const nn__network *network, int64_t rows,
                                   bool sparse_input);

/* How many rows to take through the network at a time. */
int64_t nn__tile_rows(const nn__network *network);

/* Whether dense rows go through all the layers faster in transposed tiles. */
bool nn__gains_by_transposing(const nn__network *network);

/* The values after the first `n_layers` layers, transposed if x is. */
nn__tile nn__forward(const nn__network *network, int64_t n_layers, const nn__tile *x,
                     const nn__workspace *workspace);

/* The class of each row of scores. */
void nn__classes_of(const nn__network *network, const nn__tile *scores, int64_t *classes);
