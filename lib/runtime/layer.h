/* One layer of weights, kept in the form in which the kernels read it. */
#pragma once

#include "kernels/kernels.h"
#include "runtime/archive.h"

enum { NN__DENSE_LAYER, NN__SPARSE_LAYER, NN__GROUPED_LAYER, NN__N_LAYER_KINDS };

/* A dense layer is packed: a column of panels after another, each with a row for every input and
 * then a row of biases. A sparse one has only that last row in `packed`, and lists its weights
 * twice: by unit for dense rows, and by input for sparse rows.
 *
 * A grouped layer is dense layers side by side, each of whole panels of units. All read the first
 * `n_shared` values, and then values of their own: a run of the layer before or, in a first layer,
 * every n_groups-th of the encoder's. `n_inputs` counts those of one unit.
 *
 * The last `n_linear` units have no activation: they are an ELM's direct link. A radial unit takes
 * its sharpness times |x|^2 from its sum, which then is -sharpness |x - centre|^2. */
typedef struct nn__layer {
    const nn__kernels *kernels;
    int64_t kind, activation;
    int64_t n_inputs, n_units;
    int64_t n_groups, n_shared; /* 1 and 0 unless it is grouped */
    int64_t n_linear;
    void *packed;
    void *sharpness; /* if the units are radial: a real for each, in whole panels */
    nn__sparse by_unit, by_input;
} nn__layer;

/* Dense, all zeros, and with no activation. */
nn__layer nn__layer_create(nn__arena *arena, const nn__kernels *kernels, int64_t n_inputs,
                           int64_t n_units);

/* Sparse, with biases of 0. It takes over the lists, which are in `arena`. */
nn__layer nn__layer_create_sparse(nn__arena *arena, const nn__kernels *kernels, int64_t n_inputs,
                                  int64_t n_units, nn__sparse by_unit);

/* Radial units start with a sharpness of 0. */
void nn__layer_set_activation(nn__arena *arena, nn__layer *layer, int64_t activation);

/* Makes a dense layer a grouped one, unless there is only one group. */
void nn__layer_set_groups(nn__layer *layer, int64_t n_groups, int64_t n_shared);

/* Gives a layer that is not sparse `count` more inputs before input `at`, with weights of 0. */
void nn__layer_insert_inputs(nn__arena *arena, nn__layer *layer, int64_t at, int64_t count);

/* In these two, NULL copies to NULL. */
nn__sparse nn__copy_lists(nn__arena *arena, nn__sparse lists, int64_t n_lists);
nn__layer *nn__layers_copy(nn__arena *arena, const nn__layer *layers, int64_t count);

/* Dense layers of zeros, in the same shapes. */
nn__layer *nn__layers_like(nn__arena *arena, const nn__layer *layers, int64_t count);

/* Fails, before anything is allocated, for a dense layer beyond the limits. */
nn_status nn__check_layer_size(int64_t n_inputs, int64_t n_units);

/* Which of the values before the layer is input `input` of a unit. */
static inline int64_t nn__input_of(const nn__layer *layer, int64_t unit, int64_t input)
{
    const int64_t group = unit / (layer->n_units / layer->n_groups);
    const int64_t own = input - layer->n_shared;
    if (own < 0)
        return input;
    return layer->n_shared > 0 ? layer->n_shared + own * layer->n_groups + group
                               : group * layer->n_inputs + own;
}

/* The units that a caller counts as hidden ones. */
static inline int64_t nn__n_activated(const nn__layer *layer)
{
    return layer->n_units - layer->n_linear;
}

/* The row of `packed` that holds the biases. */
static inline int64_t nn__bias_row(const nn__layer *layer)
{
    return layer->kind == NN__SPARSE_LAYER ? 0 : layer->n_inputs;
}

static inline nn__panels nn__layer_panels(const nn__layer *layer)
{
    const int64_t panel = layer->kernels->panel;
    return (nn__panels){layer->packed, panel, (nn__bias_row(layer) + 1) * panel};
}

/* The reals in `packed`, padding included. */
static inline int64_t nn__packed_size(const nn__layer *layer)
{
    return (nn__bias_row(layer) + 1) * nn__round_up(layer->n_units, layer->kernels->panel);
}

static inline int64_t nn__packed_offset(const nn__layer *layer, int64_t row, int64_t unit)
{
    const int64_t panel = layer->kernels->panel;
    const int64_t lane = unit & (panel - 1);
    return (unit - lane) * (nn__bias_row(layer) + 1) + row * panel + lane;
}

static inline double nn__layer_get(const nn__layer *layer, int64_t row, int64_t unit)
{
    return nn__get(layer->kernels, layer->packed, nn__packed_offset(layer, row, unit));
}

static inline void nn__layer_put(const nn__layer *layer, int64_t row, int64_t unit, double value)
{
    nn__put(layer->kernels, layer->packed, nn__packed_offset(layer, row, unit), value);
}

/* A unit's weights and then its bias, from either kind of layer: n_inputs + 1 values. */
void nn__layer_get_unit(const nn__layer *layer, int64_t unit, double *weights);

/* The multiply-adds for one dense row. */
double nn__layer_work(const nn__layer *layer);

/* Whether every weight and bias is a number of magnitude below `limit`. */
bool nn__layer_is_within(const nn__layer *layer, double limit);

bool nn__layer_equal(const nn__layer *a, const nn__layer *b);

/* The weights and biases of a layer whose shape and kernels are set. */
void nn__archive_weights(nn__archive *archive, nn__arena *arena, nn__layer *layer);

/* A chain of layers, of which the first has `n_inputs`. */
void nn__archive_layers(nn__archive *archive, nn__arena *arena, const nn__kernels *kernels,
                        int64_t n_inputs, int64_t *n_layers, nn__layer **layers);

/* The reals of scratch that a sparse layer needs for a dense tile of up to `rows`. */
static inline int64_t nn__layer_scratch(const nn__layer *layer, int64_t rows)
{
    return layer->n_inputs * (rows == 1 ? layer->kernels->panel : NN__SPARSE_ROWS);
}

/* outputs = f(x W + b), transposed if x is. */
void nn__layer_apply(const nn__layer *layer, const nn__tile *x, void *scratch, void *outputs,
                     int64_t stride);
