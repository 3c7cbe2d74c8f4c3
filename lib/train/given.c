/* Networks that the caller builds, layer by layer. */
#include "train/training.h"

#include <float.h>

/* The layers that a whole network has: exactly this many, or 0 for any number from two. */
static int64_t layers_wanted(const nn_model *model)
{
    const nn__kind *kind = &nn__kinds[model->kind];
    if (kind->fewest_layers == kind->most_layers)
        return kind->most_layers;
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
                        LLD(index), nn__kinds[model->kind].name, LLD(last));
    if (index > 0 && weights->rows != layers[index - 1].n_units)
        return nn__fail(NN_ERROR_ARGUMENT,
                        "weights has %lld rows, but the layer before has %lld units",
                        LLD(weights->rows), LLD(layers[index - 1].n_units));
    if (index < hidden->count && weights->cols != hidden->units[index])
        return nn__fail(NN_ERROR_ARGUMENT,
                        "weights has %lld columns, but the option hidden says %lld",
                        LLD(weights->cols), LLD(hidden->units[index]));
    if (index == 0 && weights->cols > nn__kinds[model->kind].most_units)
        return nn__fail(NN_ERROR_LIMIT, "weights has %lld columns; the limit is %lld units",
                        LLD(weights->cols), LLD(nn__kinds[model->kind].most_units));
    return nn__check_layer_size(weights->rows, weights->cols);
}

/* A float64 copy of a layer, in the caller's units if it belongs to `predictor`. */
static nn_status copy_for_caller(nn__arena *arena, const nn__predictor *predictor, int64_t index,
                                 const nn__layer *layer, nn__layer *copy)
{
    const int64_t n_inputs = predictor ? nn__plain_inputs(predictor, index) : layer->n_inputs;
    NN__TRY(nn__check_layer_size(n_inputs, layer->n_units));
    *copy = nn__layer_create(arena, nn__kernels_for(NN_F64), n_inputs, layer->n_units);
    const nn__block *mark = arena->newest;
    double *weights = NN__NEW(arena, double, 2 * (n_inputs + 1));
    NN__TRY(arena->status);
    for (int64_t unit = 0; unit < layer->n_units; unit++) {
        if (predictor)
            nn__get_plain_unit(predictor, index, unit, weights);
        else
            nn__layer_get_unit(layer, unit, weights);
        for (int64_t i = 0; i <= n_inputs; i++)
            nn__layer_put(copy, i, unit, weights[i]);
    }
    nn__arena_rewind(arena, mark);
    return NN_OK;
}

/* The model's layers, fitted or given, with one replaced or added. */
static nn_status replace_layer(const nn_model *model, int64_t index, const nn_matrix *weights,
                               const nn_matrix *biases, nn__given *given)
{
    const nn__predictor *predictor = model->fitted ? &model->fitted->predictor : NULL;
    const nn__layer *old = predictor ? predictor->layers : model->training->given.layers;
    /* Output weights that await a solve stand for nothing. */
    const int64_t n_old = predictor ? predictor->n_layers - (predictor->readiness != NN__READY)
                                    : model->training->given.n_layers;
    if (predictor)
        NN__TRY(nn__require_plain(predictor, nn__kinds[model->kind].plain_option));
    if (model->options.activation == NN__RBF)
        return nn__fail_radial_given();
    if (model->categories.count > 0)
        return nn__fail(
            NN_ERROR_STATE,
            "layers that are set by hand read only numbers, but column %lld is a category",
            LLD(model->categories.each->column));
    NN__TRY(check_place(model, old, n_old, index, weights));
    NN__TRY(nn__check_values("weights", weights, DBL_MAX, NN__NAN_REFUSED));
    NN__TRY(nn__check_values("biases", biases, DBL_MAX, NN__NAN_REFUSED));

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
            NN__TRY(copy_for_caller(&given->arena, predictor, i, &old[i], &given->layers[i]));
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

/* The outputs keep their meaning if there are as many as before. */
static nn_status create_output_stage(const nn_model *model, nn__arena *scratch, nn__fitted *fitted)
{
    const int64_t task = model->options.task;
    const int64_t n_outputs = nn__n_outputs(&fitted->predictor);
    if (task == NN__CLASSIFY && n_outputs == 2)
        return nn__fail(NN_ERROR_ARGUMENT,
                        "two classes share one output, but the last layer has 2: "
                        "give the second column less the first");
    const int64_t count = task == NN__CLASSIFY ? nn__max(n_outputs, 2) : 0;
    nn__labels labels = {count, count > 0 ? NN__NEW(scratch, int64_t, count) : NULL};
    NN__TRY(scratch->status);
    for (int64_t k = 0; k < count; k++)
        labels.values[k] = count == 2 ? 2 * k - 1 : k;

    const nn__predictor *before = model->fitted ? &model->fitted->predictor : NULL;
    const bool is_same =
        before && before->output.task == task && nn__n_outputs(before) == n_outputs;
    if (is_same && before->output.labels.count > 0)
        labels = before->output.labels;
    nn__output_stage *output = &fitted->predictor.output;
    *output = nn__output_create(&fitted->arena, task, labels, n_outputs);
    if (is_same)
        memcpy(output->calibration, before->output.calibration, sizeof output->calibration);
    return fitted->arena.status;
}

static nn_status build_predictor(const nn_model *model, const nn__given *given, nn__arena *scratch,
                                 nn__fitted **result)
{
    const nn__options *options = &model->options;
    const int64_t n_features = given->layers[0].n_inputs;
    if (given->layers[given->n_layers - 1].n_units > NN__MAX_OUTPUTS)
        return nn__fail(NN_ERROR_LIMIT, "the last layer has more than %d outputs, the limit",
                        NN__MAX_OUTPUTS);
    NN__TRY(nn__fitted_create(result));
    nn__arena *arena = &(*result)->arena;
    nn__predictor *predictor = &(*result)->predictor;
    predictor->kernels = nn__kernels_for(options->precision == NN_F32 ? NN_F32 : NN_F64);
    (*result)->report.scale = NN__SCALE_GIVEN;
    predictor->encoder = nn__encoder_create(arena, n_features, predictor->kernels->type);
    predictor->n_layers = given->n_layers;
    predictor->layers = NN__NEW(arena, nn__layer, given->n_layers);
    for (int64_t i = 0; predictor->layers && i < given->n_layers; i++)
        predictor->layers[i] = nn__layer_create(
            arena, predictor->kernels, given->layers[i].n_inputs, given->layers[i].n_units);
    NN__TRY(arena->status);

    /* Only training finds the means that fill in for NaN. */
    const nn__encoder *trained = model->fitted ? &model->fitted->predictor.encoder : NULL;
    if (trained && trained->n_features == n_features) {
        predictor->encoder.scaling.fills = trained->scaling.fills;
        (*result)->report.missing = model->fitted->report.missing;
        for (int64_t j = 0; j < n_features; j++)
            predictor->encoder.scaling.mean[j] = trained->scaling.mean[j];
    }
    NN__TRY(create_output_stage(model, scratch, *result));
    for (int64_t i = 0; i < given->n_layers; i++) {
        predictor->layers[i].activation =
            i + 1 < given->n_layers ? options->activation : NN__IDENTITY;
        NN__TRY(nn__predictor_adopt_layer(scratch, predictor, i, &given->layers[i]));
    }
    return NN_OK;
}

nn_status nn__model_set_layer(nn_model *model, int64_t index, const nn_matrix *weights,
                              const nn_matrix *biases)
{
    nn__given given = {0};
    NN__SCRATCH scratch = {0};
    nn__fitted *fitted = NULL;
    nn_status status = replace_layer(model, index, weights, biases, &given);
    if (status == NN_OK && is_whole(model, &given))
        status = build_predictor(model, &given, &scratch, &fitted);

    if (status == NN_OK) {
        const nn__given replaced = model->training->given;
        model->training->given = given;
        given = replaced;
        nn__model_adopt(model, &fitted);
        nn__warmup_clear(&model->training->warmup);
    }
    nn__fitted_destroy(fitted);
    nn__arena_free(&given.arena);
    return status;
}
