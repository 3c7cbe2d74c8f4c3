/* Reading weights. */
#include "runtime/model.h"
#include "runtime/view.h"

nn_status nn_get_layer_shape(const nn_model *model, int64_t layer, int64_t *n_inputs,
                             int64_t *n_units)
{
    NN__TRY(nn__require_predictor(model));
    NN__REQUIRE(n_inputs);
    NN__REQUIRE(n_units);
    const nn__predictor *predictor = &model->fitted->predictor;
    NN__TRY(nn__require_plain(predictor, nn__kinds[model->kind].plain_option));
    if (layer < 0 || layer >= predictor->n_layers)
        return nn__fail(NN_ERROR_ARGUMENT, "there is no layer %lld: the model has 0 to %lld",
                        LLD(layer), LLD(predictor->n_layers - 1));
    *n_inputs = nn__plain_inputs(predictor, layer);
    *n_units = predictor->layers[layer].n_units;
    return NN_OK;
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
    NN__SCRATCH arena = {0};
    const nn__predictor *predictor = &model->fitted->predictor;
    double *unit = NN__NEW(&arena, double, 2 * (n_inputs + 1));
    double *all_biases = NN__NEW(&arena, double, n_units);
    NN__TRY(arena.status);
    for (int64_t j = 0; j < n_units; j++) {
        nn__get_plain_unit(predictor, layer, j, unit);
        for (int64_t i = 0; weights && i < n_inputs; i++)
            nn__store(weights->values, weights->type, i * n_units + j, unit[i]);
        all_biases[j] = unit[n_inputs];
    }
    return biases ? nn__write_vector("biases", all_biases, NN_F64, n_units, biases) : NN_OK;
}
