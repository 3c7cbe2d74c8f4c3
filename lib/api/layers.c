/* Weights and labels, in and out. */
#include "data/view.h"
#include "model/model.h"

#include <string.h>

nn_status nn_get_layer_shape(const nn_model *model, int64_t layer, int64_t *n_inputs,
                             int64_t *n_units)
{
    NN__TRY(nn__require_network(model));
    NN__REQUIRE(n_inputs);
    NN__REQUIRE(n_units);
    const nn__network *network = &model->fitted->network;
    if (layer < 0 || layer >= network->n_layers)
        return nn__fail(NN_ERROR_ARGUMENT, "there is no layer %lld: the model has 0 to %lld",
                        LLD(layer), LLD(network->n_layers - 1));
    *n_inputs = network->layers[layer].n_inputs;
    *n_units = network->layers[layer].n_units;
    return NN_OK;
}

static nn_status get_layer(nn__arena *arena, const nn__network *network, int64_t index,
                           const nn_output *weights, const nn_output *biases)
{
    const nn__layer *layer = &network->layers[index];
    double *unit = NN__NEW(arena, double, layer->n_inputs + 1);
    double *all_biases = NN__NEW(arena, double, layer->n_units);
    NN__TRY(arena->status);
    for (int64_t j = 0; j < layer->n_units; j++) {
        nn__layer_get_unit(layer, j, unit);
        nn__unit_to_caller(network, index, j, unit);
        for (int64_t i = 0; weights && i < layer->n_inputs; i++)
            nn__store(weights->values, weights->type, i * layer->n_units + j, unit[i]);
        all_biases[j] = unit[layer->n_inputs];
    }
    return biases ? nn__write_vector("biases", all_biases, NN_F64, layer->n_units, biases) : NN_OK;
}

nn_status nn_get_layer(const nn_model *model, int64_t layer, const nn_output *weights,
                       const nn_output *biases)
{
    int64_t n_inputs = 0;
    int64_t n_units = 0;
    NN__TRY(nn_get_layer_shape(model, layer, &n_inputs, &n_units));
    if (layer > 0)
        NN__TRY(nn__require_solved(model));
    if (weights)
        NN__TRY(nn__check_output("weights", weights, n_inputs, n_units, true));
    nn__arena arena = {0};
    const nn_status status = get_layer(&arena, &model->fitted->network, layer, weights, biases);
    nn__arena_free(&arena);
    return status;
}

nn_status nn_set_layer(nn_model *model, int64_t layer, const nn_matrix *weights,
                       const nn_matrix *biases)
{
    NN__REQUIRE(model);
    nn_matrix column;
    NN__TRY(nn__check_dense("weights", weights));
    NN__TRY(nn__check_vector("biases", biases, &column));
    if (weights->rows == 0 || weights->cols == 0 || column.rows != weights->cols)
        return nn__fail(NN_ERROR_ARGUMENT,
                        "weights is %lld x %lld and there are %lld biases, but a layer needs an "
                        "input, a unit, and a bias for each column",
                        LLD(weights->rows), LLD(weights->cols), LLD(column.rows));
    if (weights->rows > NN__MAX_FEATURES)
        return nn__fail(NN_ERROR_LIMIT, "weights has %lld rows; the limit is %lld",
                        LLD(weights->rows), LLD(NN__MAX_FEATURES));
    return nn__model_set_layer(model, layer, weights, &column);
}

static nn_status set_labels(nn__arena *arena, nn_model *model, const nn_matrix *view)
{
    const nn__labels old = model->fitted->network.labels;
    nn__labels labels;
    NN__TRY(nn__labels_read(arena, view, &labels));
    if (labels.count != old.count || old.count == 0)
        return nn__fail(NN_ERROR_ARGUMENT, "there are %lld labels, but the model has %lld classes",
                        LLD(labels.count), LLD(old.count));
    int64_t *held = model->held.targets;
    for (int64_t i = 0; i < model->held.n_rows; i++)
        held[i] = labels.values[nn__find_class(old, held[i])];
    memcpy(old.values, labels.values, labels.count * sizeof *labels.values);
    return NN_OK;
}

nn_status nn_set_labels(nn_model *model, const nn_matrix *labels)
{
    NN__TRY(nn__require_network(model));
    nn__arena arena = {0};
    const nn_status status = set_labels(&arena, model, labels);
    nn__arena_free(&arena);
    return status;
}
