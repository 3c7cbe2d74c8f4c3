#include "runtime/predictor.h"

#include <math.h>

nn__predictor nn__predictor_copy(nn__arena *arena, const nn__predictor *predictor)
{
    nn__predictor copy = *predictor;
    copy.encoder = nn__encoder_copy(arena, &predictor->encoder, predictor->kernels->type);
    copy.layers = nn__layers_copy(arena, predictor->layers, predictor->n_layers);
    copy.output = nn__output_copy(arena, &predictor->output, nn__n_outputs(predictor));
    return copy;
}

int64_t nn__widest_layer(const nn__predictor *predictor)
{
    int64_t widest = 0;
    for (int64_t i = 0; i < predictor->n_layers; i++)
        widest = nn__max(widest, predictor->layers[i].n_units);
    return widest;
}

double nn__predictor_work(const nn__predictor *predictor, double row_values)
{
    /* Reading a value or activating a unit costs about as much as this many multiply-adds. */
    const double elementwise = 8;
    const double density = (row_values + 1) / (double)(nn__n_values(&predictor->encoder) + 1);
    double work = elementwise * row_values;
    for (int64_t i = 0; i < predictor->n_layers; i++)
        work += nn__layer_work(&predictor->layers[i]) * (i == 0 ? fmin(density, 1) : 1) +
                elementwise * (double)predictor->layers[i].n_units;
    return work * (double)predictor->kernels->size / sizeof(float);
}

double nn__padding_work(const nn__predictor *predictor)
{
    int64_t padding = 0;
    for (const nn__layer *layer = predictor->layers; layer <= nn__output_layer(predictor); layer++)
        padding += nn__packed_size(layer) - (nn__bias_row(layer) + 1) * layer->n_units;
    return (double)(padding * predictor->kernels->size) / sizeof(float);
}

static bool scales_targets(const nn__predictor *predictor, int64_t layer)
{
    return predictor->output.task == NN__REGRESS && layer == predictor->n_layers - 1;
}

nn_status nn__require_plain(const nn__predictor *predictor, const char *option)
{
    const nn__tables *tables = &predictor->encoder.tables;
    bool has_gaps = false;
    for (int64_t k = 0; k < tables->count; k++) {
        const nn__table *table = &tables->each[k];
        if (table->kind == NN__CATEGORY_TABLE)
            return nn__fail(NN_ERROR_STATE,
                            "the model has no plain weights, since column %lld is a category: for "
                            "those, encode it as numbers and set %s",
                            LLD(table->column), option);
        has_gaps |= table->flags[table->n_rows - 1] >= 0;
    }
    if (predictor->layers->activation == NN__RBF)
        return nn__fail(NN_ERROR_STATE, "the model has no plain weights, since its units are "
                                        "radial: for those, set another activation");
    if (tables->count == 0 && tables->n_members == 1 && predictor->layers->n_linear == 0)
        return NN_OK;
    return nn__fail(NN_ERROR_STATE,
                    "the model has no plain weights, since it is more than layers on scaled "
                    "columns: for those, set %s%s",
                    option, has_gaps && !strstr(option, "missing") ? ", with missing = mean" : "");
}

void nn__get_plain_unit(const nn__predictor *predictor, int64_t layer, int64_t unit,
                        double *weights)
{
    const int64_t n = nn__plain_inputs(predictor, layer);
    nn__layer_get_unit(&predictor->layers[layer], unit, layer == 0 ? weights + n + 1 : weights);
    if (layer == 0)
        nn__fold_encoder_in(&predictor->encoder, weights + n + 1, weights);
    if (scales_targets(predictor, layer)) {
        for (int64_t i = 0; i <= n; i++)
            weights[i] *= predictor->output.targets.scale[unit];
        weights[n] += predictor->output.targets.center[unit];
    }
}

static void unit_from_caller(const nn__predictor *predictor, int64_t layer, int64_t unit,
                             double *weights)
{
    const int64_t n = predictor->layers[layer].n_inputs;
    if (layer == 0)
        nn__take_encoder_out(&predictor->encoder, weights);
    if (scales_targets(predictor, layer)) {
        weights[n] -= predictor->output.targets.center[unit];
        for (int64_t i = 0; i <= n; i++)
            weights[i] /= predictor->output.targets.scale[unit];
    }
}

nn_status nn__predictor_adopt_layer(nn__arena *scratch, const nn__predictor *predictor,
                                    int64_t index, const nn__layer *given)
{
    const nn__layer *layer = &predictor->layers[index];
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
        unit_from_caller(predictor, index, unit, weights);
        for (int64_t i = 0; i <= layer->n_inputs; i++)
            nn__layer_put(layer, i, unit, weights[i]);
    }
    if (!nn__layer_is_within(layer, INFINITY))
        return nn__fail(NN_ERROR_DATA, "layer %lld has weights too large for its precision",
                        LLD(index));
    return NN_OK;
}

nn__workspace nn__workspace_create(nn__arena *arena, const nn__predictor *predictor, int64_t rows,
                                   nn__tile_kind input)
{
    const nn__kernels *kernels = predictor->kernels;
    int64_t widths[2] = {0};
    for (int64_t i = 0; i < predictor->n_layers; i++)
        widths[i % 2] = nn__max(widths[i % 2], nn__stride(kernels, predictor->layers[i].n_units));

    nn__workspace workspace = {0};
    for (int i = 0; i < 2; i++)
        workspace.tiles[i] = nn__allocate(arena, rows, widths[i], kernels->size);
    if (input != NN__SPARSE_TILES && predictor->layers->kind == NN__SPARSE_LAYER)
        workspace.scratch =
            nn__allocate(arena, 1, nn__layer_scratch(predictor->layers, rows), kernels->size);
    return workspace;
}

int64_t nn__tile_rows(const nn__predictor *predictor)
{
    /* Whole register tiles, and few enough of them to stay in the cache. */
    const int64_t widest = nn__max(nn__widest_layer(predictor), predictor->layers->n_inputs);
    if (predictor->layers->kind == NN__SPARSE_LAYER)
        return NN__SPARSE_ROWS;
    return widest > 1 << 16 ? 12 : 48;
}

bool nn__gains_by_transposing(const nn__predictor *predictor)
{
    /* A sparse layer transposes its inputs either way, but its many units are read again for
     * every few outputs. */
    const int64_t n_features = predictor->encoder.n_features;
    if (predictor->encoder.tables.count > 0 || predictor->encoder.tables.n_members > 1 ||
        predictor->layers->activation == NN__RBF)
        return false;
    if (predictor->layers->kind == NN__SPARSE_LAYER)
        return nn__n_outputs(predictor) < 32;

    /* The tiles must stay near the L1 cache. A row saves its padding and its own bookkeeping, and
     * pays for each value on the way in and out; all three are counted in multiply-adds. */
    const double saved = nn__padding_work(predictor) + 256;
    const double paid = 4 * (double)(n_features + nn__n_outputs(predictor));
    return n_features <= 160 && nn__widest_layer(predictor) <= 256 && saved >= paid;
}

nn__tile nn__forward(const nn__predictor *predictor, int64_t n_layers, const nn__tile *x,
                     const nn__workspace *workspace)
{
    /* No tile is copied whole: loading one that was just stored field by field stalls the CPU. */
    nn__tile hidden = {.rows = x->rows, .is_transposed = x->is_transposed};
    for (int64_t i = 0; i < n_layers; i++) {
        const nn__layer *layer = &predictor->layers[i];
        const int64_t stride =
            x->is_transposed ? x->stride : nn__stride(predictor->kernels, layer->n_units);
        nn__layer_apply(layer, i == 0 ? x : &hidden, workspace->scratch, workspace->tiles[i % 2],
                        stride);
        hidden.values = workspace->tiles[i % 2];
        hidden.stride = stride;
    }
    return (nn__tile){x->rows, hidden.values, hidden.stride, .is_transposed = x->is_transposed};
}

void nn__classes_of(const nn__predictor *predictor, const nn__tile *scores, int64_t *classes)
{
    const nn__kernels *kernels = predictor->kernels;
    const int64_t n_classes = predictor->output.labels.count;
    if (n_classes > 2 && scores->is_transposed) {
        kernels->best_transposed(scores->values, n_classes, classes);
    } else if (n_classes > 2) {
        kernels->best_columns(scores->values, scores->stride, scores->rows, n_classes, classes);
    } else {
        for (int64_t i = 0; i < scores->rows; i++)
            classes[i] = n_classes == 2 && nn__tile_get(kernels, scores, i, 0) > 0;
    }
}
