/* A layer's outputs for a tile, by the kernels that suit the two. */
#include "runtime/layer.h"

#include <float.h>

/* The activation that a product can apply as it goes, or none if it must come afterwards. */
static int fused_activation(const nn__layer *layer, const nn__tile *x)
{
    const bool fuses = x->values && layer->kind != NN__SPARSE_LAYER && layer->n_linear == 0 &&
                       layer->activation < NN__N_FUSED_ACTIVATIONS;
    return fuses ? (int)layer->activation : NN__IDENTITY;
}

/* The units are not radial. */
static void apply_transposed(const nn__layer *layer, const nn__tile *x, void *outputs)
{
    const nn__kernels *kernels = layer->kernels;
    const int fused = fused_activation(layer, x);
    if (layer->kind == NN__SPARSE_LAYER)
        kernels->sparse_transposed(x->values, layer->by_unit, layer->packed, layer->n_units,
                                   outputs);
    else
        kernels->dense_transposed(x->values, layer->packed, layer->n_inputs, layer->n_units, fused,
                                  outputs);
    if (fused != layer->activation)
        kernels->activate((int)layer->activation, outputs, outputs,
                          nn__n_activated(layer) * x->rows);
}

static void subtract_square(const nn__layer *layer, const nn__tile *x, int64_t row, void *sums)
{
    const nn__kernels *kernels = layer->kernels;
    double square = 0;
    if (x->values) {
        for (int64_t j = 0; j < layer->n_inputs; j++)
            square += nn__tile_get(kernels, x, row, j) * nn__tile_get(kernels, x, row, j);
    } else {
        for (int64_t e = x->sparse.starts[row]; e < x->sparse.starts[row + 1]; e++)
            square += x->sparse.entries[e].value * x->sparse.entries[e].value;
    }
    union {
        float narrow;
        double wide;
    } factor;
    nn__put(kernels, &factor, 0, -fmin(square, FLT_MAX));
    kernels->multiply(&(nn__product){1, 1, layer->n_units, &factor,
                                     .b = nn__row_major(kernels, layer->sharpness, 0),
                                     .c = nn__row_major(kernels, sums, 0), .accumulate = true});
}

static void activate_rows(const nn__layer *layer, const nn__tile *x, void *outputs, int64_t stride)
{
    /* The kernel works in whole vectors, so the linear units in the last one are put back. */
    const nn__kernels *kernels = layer->kernels;
    const int64_t count = nn__n_activated(layer);
    const size_t size = nn__min(-count & (kernels->panel - 1), layer->n_linear) * kernels->size;
    char linear[NN__PANEL_BYTES];
    for (int64_t i = 0; i < x->rows; i++) {
        void *row = nn__at(kernels, outputs, i * stride);
        memcpy(linear, nn__at(kernels, row, count), size);
        if (layer->activation == NN__RBF)
            subtract_square(layer, x, i, row);
        kernels->activate((int)layer->activation, row, row, count);
        memcpy(nn__at(kernels, row, count), linear, size);
    }
}

/* The shared inputs and the biases first, for all the units at once. */
static void apply_grouped(const nn__layer *layer, const nn__tile *x, void *outputs, int64_t stride)
{
    const nn__kernels *kernels = layer->kernels;
    const int64_t n_units = layer->n_units / layer->n_groups;
    const bool has_shared = layer->n_shared > 0;
    nn__product product = {.rows = x->rows,
                           .depth = layer->n_shared,
                           .cols = layer->n_units,
                           .a = x->values,
                           .a_row_stride = x->stride,
                           .a_depth_stride = 1,
                           .b = nn__layer_panels(layer),
                           .c = nn__row_major(kernels, outputs, stride),
                           .has_bias = true,
                           .rows_before_bias = layer->n_inputs - layer->n_shared};
    if (has_shared)
        kernels->multiply(&product);
    product.depth = layer->n_inputs - layer->n_shared;
    product.cols = n_units;
    product.a_depth_stride = has_shared ? layer->n_groups : 1;
    product.activation = (int)layer->activation;
    product.accumulate = has_shared;
    product.has_bias = !has_shared;
    product.rows_before_bias = 0;
    product.has_zeros = !has_shared && layer->activation == NN__RELU;
    for (int64_t first = 0; first < layer->n_units; first += n_units) {
        product.a = nn__at(kernels, x->values, nn__input_of(layer, first, layer->n_shared));
        product.b.values =
            nn__at(kernels, layer->packed, nn__packed_offset(layer, layer->n_shared, first));
        product.c.values = nn__at(kernels, outputs, first);
        kernels->multiply(&product);
    }
}

void nn__layer_apply(const nn__layer *layer, const nn__tile *x, void *scratch, void *outputs,
                     int64_t stride)
{
    const nn__kernels *kernels = layer->kernels;
    const int fused = fused_activation(layer, x);
    if (x->is_transposed) {
        apply_transposed(layer, x, outputs);
        return;
    }
    if (layer->kind == NN__GROUPED_LAYER) {
        apply_grouped(layer, x, outputs, stride);
        return;
    }
    if (x->values && layer->kind == NN__DENSE_LAYER)
        kernels->multiply(&(nn__product){.rows = x->rows,
                                         .depth = layer->n_inputs,
                                         .cols = layer->n_units,
                                         .a = x->values,
                                         .a_row_stride = x->stride,
                                         .a_depth_stride = 1,
                                         .b = nn__layer_panels(layer),
                                         .c = nn__row_major(kernels, outputs, stride),
                                         .activation = fused,
                                         .has_bias = true});
    else if (x->values)
        kernels->sparse_units(x, layer->n_inputs, layer->by_unit, layer->packed, layer->n_units,
                              scratch, outputs, stride);
    else if (layer->kind == NN__SPARSE_LAYER)
        kernels->sparse_both(x, layer->by_input, layer->packed, layer->n_units, outputs, stride);
    else
        kernels->sparse_rows(x, nn__layer_panels(layer), layer->n_inputs, layer->n_units, outputs,
                             stride);
    if (fused != layer->activation)
        activate_rows(layer, x, outputs, stride);
}
