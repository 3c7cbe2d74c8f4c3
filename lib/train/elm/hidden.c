/* An ELM's layers, before its output weights are solved. */
#include "train/elm/draw.h"
#include "train/elm/elm.h"
#include "train/training.h"

#include <math.h>

/* With a ridge, more units never hurt accuracy, so only time bounds them. */
static int64_t choose_units(const nn__dataset *data)
{
    const int64_t n_rows = data->n_weighted_rows;
    const int64_t most = n_rows >= 32768 && data->x.cols >= 64 ? 2048 : 1024;
    return nn__clamp(nn__round_up(8 * n_rows, 64), 64, most);
}

static nn_status store_units(nn__fitted *fitted, nn__sparse units, const double *biases,
                             int64_t n_units)
{
    const nn__predictor *predictor = &fitted->predictor;
    nn__arena *arena = &fitted->arena;
    nn__layer *layer = predictor->layers;
    const int64_t activation = layer->activation;
    const int64_t n_features = nn__n_values(&predictor->encoder);
    const int64_t n_entries = units.starts[n_units];
    const bool is_sparse = n_features >= 128 && 4 * n_entries < n_features * n_units;

    if (is_sparse) {
        for (int64_t e = 0; predictor->kernels->type == NN_F32 && e < n_entries; e++)
            units.entries[e].value = (float)units.entries[e].value;
        *layer = nn__layer_create_sparse(arena, predictor->kernels, n_features, n_units,
                                         nn__copy_lists(arena, units, n_units));
    } else {
        *layer = nn__layer_create(arena, predictor->kernels, n_features, n_units);
    }
    layer->activation = activation;
    NN__TRY(arena->status);
    for (int64_t j = 0; j < n_units; j++) {
        for (int64_t e = units.starts[j]; !is_sparse && e < units.starts[j + 1]; e++)
            nn__layer_put(layer, units.entries[e].index, j, units.entries[e].value);
        nn__layer_put(layer, nn__bias_row(layer), j, biases[j]);
    }
    return NN_OK;
}

static nn_status draw_from_data(nn__arena *scratch, nn__fitted *fitted, const nn__dataset *data,
                                int64_t n_units)
{
    const nn__block *mark = scratch->newest;
    nn__sparse units;
    double *biases = NN__NEW(scratch, double, n_units);
    NN__TRY(nn__draw_units(scratch, fitted, data, n_units, &units, biases));
    NN__TRY(store_units(fitted, units, biases, n_units));
    nn__arena_rewind(scratch, mark);
    return NN_OK;
}

static void draw_blindly(const nn__layer *layer, bool is_normal, nn__random *random)
{
    const double deviation = 1 / sqrt((double)layer->n_inputs);
    for (int64_t j = 0; j < layer->n_units; j++)
        for (int64_t i = 0; i <= layer->n_inputs; i++)
            nn__layer_put(layer, i, j,
                          is_normal
                              ? nn__random_normal(random) * (i < layer->n_inputs ? deviation : 1)
                              : 2 * nn__random_uniform(random) - 1);
}

nn_status nn__elm_create_layers(nn__job *job, nn__fitted *fitted, const nn__dataset *data)
{
    const nn__options *options = job->options;
    const nn__layer *given = job->model->training->given.layers;
    nn__predictor *predictor = &fitted->predictor;
    int64_t n_units = given ? given->n_units : choose_units(data);
    if (options->hidden.count > 0)
        n_units = options->hidden.units[0];

    predictor->n_layers = 2;
    predictor->layers = NN__NEW(&fitted->arena, nn__layer, 2);
    NN__TRY(fitted->arena.status);
    predictor->layers[1] =
        nn__layer_create(&fitted->arena, predictor->kernels, n_units, nn__dataset_outputs(data));
    predictor->layers[0].activation = options->activation;
    if (!given && options->init == NN__INIT_DATA)
        return draw_from_data(&job->scratch, fitted, data, n_units);

    NN__TRY(nn__check_layer_size(nn__n_values(&predictor->encoder), n_units));
    predictor->layers[0] = nn__layer_create(&fitted->arena, predictor->kernels,
                                            nn__n_values(&predictor->encoder), n_units);
    predictor->layers[0].activation = options->activation;
    NN__TRY(fitted->arena.status);
    if (given)
        return nn__predictor_adopt_layer(&job->scratch, predictor, 0, given);
    draw_blindly(predictor->layers, options->init == NN__INIT_NORMAL, &fitted->learner->random);
    return NN_OK;
}

nn_status nn__elm_add_inputs(nn__fitted *fitted, int64_t count)
{
    /* A new value reaches about this many units: enough to be learnt, and few enough to be cheap.
     */
    enum { REACH = 48 };
    const nn__layer *layer = fitted->predictor.layers;
    const int64_t n_units = layer->n_units;
    const int64_t n_old = layer->n_inputs;
    if (count == 0)
        return NN_OK;
    NN__SCRATCH scratch = {0};
    const int64_t n_added = nn__min(count, nn__ceil_div(REACH * count, n_units));
    const int64_t n_entries =
        layer->kind == NN__SPARSE_LAYER ? layer->by_unit.starts[n_units] : n_old * n_units;
    nn__sparse units = {.starts = NN__NEW(&scratch, int64_t, n_units + 1)};
    units.entries = NN__NEW(&scratch, nn__entry, n_entries + n_added * n_units);
    double *biases = NN__NEW(&scratch, double, n_units);
    NN__TRY(scratch.status);

    nn__random *random = &fitted->learner->random;
    nn__entry *entry = units.entries;
    for (int64_t j = 0; j < n_units; j++) {
        if (layer->kind == NN__SPARSE_LAYER)
            for (int64_t e = layer->by_unit.starts[j]; e < layer->by_unit.starts[j + 1]; e++)
                *entry++ = layer->by_unit.entries[e];
        else
            for (int64_t i = 0; i < n_old; i++)
                entry += (*entry = (nn__entry){i, nn__layer_get(layer, i, j)}).value != 0;
        for (int64_t k = 0; k < n_added; k++) {
            const int64_t first = nn__part_start(count, k, n_added);
            const int64_t input =
                first + nn__random_below(random, nn__part_start(count, k + 1, n_added) - first);
            if (nn__random_below(random, n_added * n_units) < REACH * count)
                *entry++ = (nn__entry){n_old + input, nn__random_normal(random)};
        }
        units.starts[j + 1] = entry - units.entries;
        biases[j] = nn__layer_get(layer, nn__bias_row(layer), j);
    }
    return store_units(fitted, units, biases, n_units);
}
