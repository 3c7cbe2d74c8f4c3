#include "model/network.h"

#include <math.h>

nn__target_scaler nn__target_scaler_create(nn__arena *arena, int64_t n_targets)
{
    nn__target_scaler scaler = {.center = NN__NEW(arena, double, n_targets)};
    scaler.scale = NN__NEW(arena, double, n_targets);
    for (int64_t j = 0; scaler.scale && j < n_targets; j++)
        scaler.scale[j] = 1;
    return scaler;
}

nn__network nn__network_copy(nn__arena *arena, const nn__network *network)
{
    const int64_t n_outputs = nn__n_outputs(network);
    nn__network copy = *network;
    copy.scaler = nn__scaler_copy(arena, &network->scaler);
    copy.layers = nn__layers_copy(arena, network->layers, network->n_layers);
    copy.targets.center = nn__duplicate(arena, network->targets.center, n_outputs, sizeof(double));
    copy.targets.scale = nn__duplicate(arena, network->targets.scale, n_outputs, sizeof(double));
    copy.labels = nn__labels_copy(arena, network->labels);
    return copy;
}

int64_t nn__widest_layer(const nn__network *network)
{
    int64_t widest = 0;
    for (int64_t i = 0; i < network->n_layers; i++)
        widest = nn__max(widest, network->layers[i].n_units);
    return widest;
}

double nn__network_work(const nn__network *network, double row_values)
{
    /* Reading a value or activating a unit costs about as much as this many multiply-adds. */
    const double elementwise = 8;
    const double density = (row_values + 1) / (double)(network->scaler.n_features + 1);
    double work = elementwise * row_values;
    for (int64_t i = 0; i < network->n_layers; i++)
        work += nn__layer_work(&network->layers[i]) * (i == 0 ? density : 1) +
                elementwise * (double)network->layers[i].n_units;
    return work * (double)network->kernels->size / sizeof(float);
}

double nn__padding_work(const nn__network *network)
{
    int64_t padding = 0;
    for (const nn__layer *layer = network->layers; layer <= nn__output_layer(network); layer++)
        padding += nn__packed_size(layer) - (nn__bias_row(layer) + 1) * layer->n_units;
    return (double)(padding * network->kernels->size) / sizeof(float);
}

static bool scales_targets(const nn__network *network, int64_t layer)
{
    return network->task == NN__REGRESS && layer == network->n_layers - 1;
}

void nn__unit_to_caller(const nn__network *network, int64_t layer, int64_t unit, double *weights)
{
    const nn__scaling *scaling = &network->scaler.scaling;
    const int64_t n = network->layers[layer].n_inputs;
    for (int64_t i = 0; layer == 0 && i < n; i++) {
        weights[i] *= scaling->gain[i];
        weights[n] -= weights[i] * scaling->center[i];
    }
    if (scales_targets(network, layer)) {
        for (int64_t i = 0; i <= n; i++)
            weights[i] *= network->targets.scale[unit];
        weights[n] += network->targets.center[unit];
    }
}

void nn__unit_from_caller(const nn__network *network, int64_t layer, int64_t unit, double *weights)
{
    const nn__scaling *scaling = &network->scaler.scaling;
    const int64_t n = network->layers[layer].n_inputs;
    for (int64_t i = 0; layer == 0 && i < n; i++) {
        weights[n] += weights[i] * scaling->center[i];
        weights[i] = scaling->gain[i] != 0 ? weights[i] / scaling->gain[i] : 0;
    }
    if (scales_targets(network, layer)) {
        weights[n] -= network->targets.center[unit];
        for (int64_t i = 0; i <= n; i++)
            weights[i] /= network->targets.scale[unit];
    }
}

nn_status nn__network_adopt_layer(nn__arena *scratch, const nn__network *network, int64_t index,
                                  const nn__layer *given)
{
    const nn__layer *layer = &network->layers[index];
    if (given->n_inputs != layer->n_inputs || given->n_units != layer->n_units)
        return nn__fail(
            NN_ERROR_ARGUMENT,
            "layer %lld was set as %lld x %lld, but the data and the option hidden need "
            "%lld x %lld",
            LLD(index), LLD(given->n_inputs), LLD(given->n_units), LLD(layer->n_inputs),
            LLD(layer->n_units));
    double *weights = NN__NEW(scratch, double, layer->n_inputs + 1);
    NN__TRY(scratch->status);

    for (int64_t unit = 0; unit < layer->n_units; unit++) {
        nn__layer_get_unit(given, unit, weights);
        nn__unit_from_caller(network, index, unit, weights);
        for (int64_t i = 0; i <= layer->n_inputs; i++)
            nn__layer_put(layer, i, unit, weights[i]);
    }
    if (!nn__layer_is_within(layer, INFINITY))
        return nn__fail(NN_ERROR_DATA, "layer %lld has weights too large for its precision",
                        LLD(index));
    return NN_OK;
}

nn__workspace nn__workspace_create(nn__arena *arena, const nn__network *network, int64_t rows,
                                   bool sparse_input)
{
    const nn__kernels *kernels = network->kernels;
    int64_t widths[2] = {0};
    for (int64_t i = 0; i < network->n_layers; i++)
        widths[i % 2] = nn__max(widths[i % 2], nn__stride(kernels, network->layers[i].n_units));

    nn__workspace workspace = {0};
    for (int i = 0; i < 2; i++)
        workspace.tiles[i] = nn__allocate(arena, rows, widths[i], kernels->size);
    if (!sparse_input && nn__layer_is_sparse(network->layers))
        workspace.scratch =
            nn__allocate(arena, 1, nn__layer_scratch(network->layers, rows), kernels->size);
    return workspace;
}

int64_t nn__tile_rows(const nn__network *network)
{
    /* Whole register tiles, and few enough of them to stay in the cache. */
    const int64_t widest = nn__max(nn__widest_layer(network), network->scaler.n_features);
    if (nn__layer_is_sparse(network->layers))
        return NN__SPARSE_ROWS;
    return widest > 1 << 16 ? 12 : 48;
}

bool nn__gains_by_transposing(const nn__network *network)
{
    /* A sparse layer transposes its inputs either way, but its many units are read again for
     * every few outputs. */
    const int64_t n_features = network->scaler.n_features;
    if (nn__layer_is_sparse(network->layers))
        return nn__n_outputs(network) < 32;

    /* The tiles must stay near the L1 cache. A row saves its padding and its own bookkeeping, and
     * pays for each value on the way in and out; all three are counted in multiply-adds. */
    const double saved = nn__padding_work(network) + 256;
    const double paid = 4 * (double)(n_features + nn__n_outputs(network));
    return n_features <= 160 && nn__widest_layer(network) <= 256 && saved >= paid;
}

nn__tile nn__forward(const nn__network *network, int64_t n_layers, const nn__tile *x,
                     const nn__workspace *workspace)
{
    /* No tile is copied whole: loading one that was just stored field by field stalls the CPU. */
    nn__tile hidden = {.rows = x->rows, .is_transposed = x->is_transposed};
    for (int64_t i = 0; i < n_layers; i++) {
        const nn__layer *layer = &network->layers[i];
        const int64_t stride =
            x->is_transposed ? x->stride : nn__stride(network->kernels, layer->n_units);
        nn__layer_apply(layer, nn__layer_activation(network, i), i == 0 ? x : &hidden,
                        workspace->scratch, workspace->tiles[i % 2], stride);
        hidden.values = workspace->tiles[i % 2];
        hidden.stride = stride;
    }
    return (nn__tile){x->rows, hidden.values, hidden.stride, .is_transposed = x->is_transposed};
}

void nn__classes_of(const nn__network *network, const nn__tile *scores, int64_t *classes)
{
    const nn__kernels *kernels = network->kernels;
    const int64_t n_classes = network->labels.count;
    if (n_classes > 2 && scores->is_transposed) {
        kernels->best_transposed(scores->values, n_classes, classes);
    } else if (n_classes > 2) {
        kernels->best_columns(scores->values, scores->stride, scores->rows, n_classes, classes);
    } else {
        for (int64_t i = 0; i < scores->rows; i++)
            classes[i] = n_classes == 2 && nn__tile_get(kernels, scores, i, 0) > 0;
    }
}
