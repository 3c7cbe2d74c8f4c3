/* Networks that the caller builds, layer by layer. */
#include "data/view.h"
#include "model/model.h"

#include <float.h>

/* The layers that a whole network has: exactly this many, or 0 for any number from two. */
static int64_t layers_wanted(const nn_model *model)
{
    if (model->kind != NN_MLP)
        return model->kind == NN_ELM ? 2 : 1;
    return model->options.hidden.count > 0 ? model->options.hidden.count + 1 : 0;
}

static nn_status check_place(const nn_model *model, const nn__layer *layers, int64_t n_layers,
                             int64_t index, const nn_matrix *weights)
{
    const int64_t wanted = layers_wanted(model);
    const int64_t last = nn__min(n_layers, wanted > 0 ? wanted - 1 : NN__MAX_HIDDEN_LAYERS);
    const nn__sizes *hidden = &model->options.hidden;
    if (index < 0 || index > last)
        return nn__fail(NN_ERROR_ARGUMENT, "layer %lld cannot be set: this %s now takes 0 to %lld",
                        LLD(index), nn__kind_names[model->kind], LLD(last));
    if (index > 0 && weights->rows != layers[index - 1].n_units)
        return nn__fail(NN_ERROR_ARGUMENT,
                        "weights has %lld rows, but the layer before has %lld units",
                        LLD(weights->rows), LLD(layers[index - 1].n_units));
    if (index < hidden->count && weights->cols != hidden->units[index])
        return nn__fail(NN_ERROR_ARGUMENT,
                        "weights has %lld columns, but the option hidden says %lld",
                        LLD(weights->cols), LLD(hidden->units[index]));
    if (model->kind == NN_ELM && index == 0 && weights->cols > NN__MAX_ELM_UNITS)
        return nn__fail(NN_ERROR_LIMIT, "weights has %lld columns; an ELM's limit is %d units",
                        LLD(weights->cols), NN__MAX_ELM_UNITS);
    return nn__check_layer_size(weights->rows, weights->cols);
}

/* A float64 copy of a layer, in the caller's units if it belongs to `network`. */
static nn_status copy_for_caller(nn__arena *arena, const nn__network *network, int64_t index,
                                 const nn__layer *layer, nn__layer *copy)
{
    NN__TRY(nn__check_layer_size(layer->n_inputs, layer->n_units));
    *copy = nn__layer_create(arena, nn__kernels_for(NN_F64), layer->n_inputs, layer->n_units);
    const nn__block *mark = arena->newest;
    double *weights = NN__NEW(arena, double, layer->n_inputs + 1);
    NN__TRY(arena->status);
    for (int64_t unit = 0; unit < layer->n_units; unit++) {
        nn__layer_get_unit(layer, unit, weights);
        if (network)
            nn__unit_to_caller(network, index, unit, weights);
        for (int64_t i = 0; i <= layer->n_inputs; i++)
            nn__layer_put(copy, i, unit, weights[i]);
    }
    nn__arena_rewind(arena, mark);
    return NN_OK;
}

/* The model's layers, fitted or given, with one replaced or added. */
static nn_status replace_layer(const nn_model *model, int64_t index, const nn_matrix *weights,
                               const nn_matrix *biases, nn__given *given)
{
    const nn__network *network = model->fitted ? &model->fitted->network : NULL;
    const nn__layer *old = network ? network->layers : model->given.layers;
    const int64_t n_old = network ? network->n_layers : model->given.n_layers;
    NN__TRY(check_place(model, old, n_old, index, weights));
    NN__TRY(nn__check_values("weights", weights, DBL_MAX, false));
    NN__TRY(nn__check_values("biases", biases, DBL_MAX, false));

    given->n_layers = index < n_old && old[index].n_units == weights->cols ? n_old : index + 1;
    given->layers = NN__NEW(&given->arena, nn__layer, given->n_layers);
    const nn__layer layer =
        nn__layer_create(&given->arena, nn__kernels_for(NN_F64), weights->rows, weights->cols);
    NN__TRY(given->arena.status);

    for (int64_t i = 0; i <= weights->rows; i++)
        for (int64_t j = 0; j < weights->cols; j++)
            nn__layer_put(&layer, i, j,
                          i < weights->rows ? nn__value(weights, i, j) : nn__value(biases, j, 0));
    given->layers[index] = layer;
    for (int64_t i = 0; i < given->n_layers; i++)
        if (i != index)
            NN__TRY(copy_for_caller(&given->arena, network, i, &old[i], &given->layers[i]));
    return NN_OK;
}

static bool is_whole(const nn_model *model, const nn__given *given)
{
    const int64_t wanted = layers_wanted(model);
    const int64_t n_outputs = given->layers[given->n_layers - 1].n_units;
    if (wanted > 0)
        return given->n_layers == wanted;
    /* Otherwise a layer that cannot be the last is taken for a hidden one. */
    return given->n_layers >= 2 && n_outputs <= NN__MAX_OUTPUTS &&
           (n_outputs != 2 || model->options.task != NN__CLASSIFY);
}

static nn_status name_outputs(const nn__fitted *before, nn__fitted *fitted)
{
    nn__network *network = &fitted->network;
    const int64_t n_outputs = nn__n_outputs(network);
    const bool is_same = before && before->network.task == network->task &&
                         nn__n_outputs(&before->network) == n_outputs;
    if (is_same) {
        network->link[0] = before->network.link[0];
        network->link[1] = before->network.link[1];
    }
    if (network->task == NN__REGRESS)
        network->targets = nn__target_scaler_create(&fitted->arena, n_outputs);
    if (network->task != NN__CLASSIFY)
        return fitted->arena.status;

    if (n_outputs == 2)
        return nn__fail(NN_ERROR_ARGUMENT,
                        "two classes share one output, but the last layer has 2: "
                        "give the second column less the first");
    if (is_same && before->network.labels.count > 0) {
        network->labels = nn__labels_copy(&fitted->arena, before->network.labels);
        return fitted->arena.status;
    }
    const int64_t count = nn__max(n_outputs, 2);
    network->labels = (nn__labels){count, NN__NEW(&fitted->arena, int64_t, count)};
    NN__TRY(fitted->arena.status);
    for (int64_t k = 0; k < count; k++)
        network->labels.values[k] = count == 2 ? 2 * k - 1 : k;
    return NN_OK;
}

static nn_status build_network(const nn_model *model, const nn__given *given, nn__arena *scratch,
                               nn__fitted **result)
{
    const nn__options *options = &model->options;
    const int64_t n_features = given->layers[0].n_inputs;
    if (given->layers[given->n_layers - 1].n_units > NN__MAX_OUTPUTS)
        return nn__fail(NN_ERROR_LIMIT, "the last layer has more than %d outputs, the limit",
                        NN__MAX_OUTPUTS);
    NN__TRY(nn__fitted_create(result));
    nn__arena *arena = &(*result)->arena;
    nn__network *network = &(*result)->network;
    network->kernels = nn__kernels_for(options->precision == NN_F32 ? NN_F32 : NN_F64);
    network->task = options->task;
    network->activation = options->activation;
    network->scaler = nn__scaler_create(arena, n_features, network->kernels->type);
    network->n_layers = given->n_layers;
    network->layers = NN__NEW(arena, nn__layer, given->n_layers);
    for (int64_t i = 0; network->layers && i < given->n_layers; i++)
        network->layers[i] = nn__layer_create(arena, network->kernels, given->layers[i].n_inputs,
                                              given->layers[i].n_units);
    NN__TRY(arena->status);

    /* Only training finds the means that fill in for NaN. */
    const nn__scaler *trained = model->fitted ? &model->fitted->network.scaler : NULL;
    if (trained && trained->n_features == n_features) {
        network->scaler.scaling.fills = trained->scaling.fills;
        for (int64_t j = 0; j < n_features; j++)
            network->scaler.scaling.mean[j] = trained->scaling.mean[j];
    }
    NN__TRY(name_outputs(model->fitted, *result));
    for (int64_t i = 0; i < given->n_layers; i++)
        NN__TRY(nn__network_adopt_layer(scratch, network, i, &given->layers[i]));
    return NN_OK;
}

nn_status nn__model_set_layer(nn_model *model, int64_t index, const nn_matrix *weights,
                              const nn_matrix *biases)
{
    nn__given given = {0};
    nn__arena scratch = {0};
    nn__fitted *fitted = NULL;
    nn_status status = replace_layer(model, index, weights, biases, &given);
    if (status == NN_OK && is_whole(model, &given))
        status = build_network(model, &given, &scratch, &fitted);

    if (status == NN_OK) {
        const nn__given replaced = model->given;
        model->given = given;
        given = replaced;
        nn__model_adopt(model, &fitted);
        nn__held_clear(&model->held);
    }
    nn__fitted_destroy(fitted);
    nn__arena_free(&given.arena);
    nn__arena_free(&scratch);
    return status;
}
