#include "train/elm/units.h"

#include "train/training.h"

bool nn__elm_is_plain(const nn__job *job)
{
    const nn__options *options = job->options;
    return job->model->training->given.n_layers > 0 || options->ridge == 0 ||
           options->init != NN__INIT_DATA || options->scale == NN__SCALE_NONE;
}

nn__units nn__units_create(nn__arena *arena, int64_t most_units, int64_t most_entries)
{
    nn__units units = {.biases = NN__NEW(arena, double, most_units)};
    units.sharpness = NN__NEW(arena, double, most_units);
    units.inputs.starts = NN__NEW(arena, int64_t, most_units + 1);
    units.inputs.entries = NN__NEW(arena, nn__entry, most_entries + 1);
    return units;
}

void nn__units_add(nn__units *units, int64_t n_inputs, double bias, double sharpness)
{
    const int64_t j = units->count++;
    units->inputs.starts[j + 1] = units->inputs.starts[j] + n_inputs;
    units->biases[j] = bias;
    units->sharpness[j] = sharpness;
}

void nn__units_add_radial(nn__units *units, int64_t n_inputs, double sharpness)
{
    nn__entry *centre = nn__next_inputs(units);
    double square = 0;
    for (int64_t k = 0; k < n_inputs; k++) {
        square += centre[k].value * centre[k].value;
        centre[k].value *= 2 * sharpness;
    }
    nn__units_add(units, n_inputs, -sharpness * square, sharpness);
}

void nn__units_add_copy(nn__units *units, const nn__units *source, int64_t unit, double gain)
{
    const nn__entry *from = source->inputs.entries + source->inputs.starts[unit];
    const int64_t count = source->inputs.starts[unit + 1] - source->inputs.starts[unit];
    nn__entry *to = nn__next_inputs(units);
    for (int64_t k = 0; k < count; k++)
        to[k] = (nn__entry){from[k].index, gain * from[k].value};
    nn__units_add(units, count, gain * source->biases[unit], source->sharpness[unit]);
    units->n_linear += unit >= source->count - source->n_linear;
}

nn__units nn__units_of(nn__arena *arena, const nn__layer *layer)
{
    const bool is_sparse = layer->kind == NN__SPARSE_LAYER;
    const nn__sparse lists = layer->by_unit;
    nn__units units = nn__units_create(arena, layer->n_units,
                                       is_sparse ? lists.starts[layer->n_units]
                                                 : layer->n_inputs * layer->n_units);
    units.n_linear = layer->n_linear;
    for (int64_t j = 0; arena->status == NN_OK && j < layer->n_units; j++) {
        nn__entry *inputs = nn__next_inputs(&units);
        int64_t count = is_sparse ? lists.starts[j + 1] - lists.starts[j] : 0;
        if (is_sparse)
            memcpy(inputs, lists.entries + lists.starts[j], count * sizeof *inputs);
        for (int64_t i = 0; !is_sparse && i < layer->n_inputs; i++) {
            inputs[count] = (nn__entry){i, nn__layer_get(layer, i, j)};
            count += inputs[count].value != 0;
        }
        nn__units_add(&units, count, nn__layer_get(layer, nn__bias_row(layer), j),
                      layer->activation == NN__RBF ? nn__get(layer->kernels, layer->sharpness, j)
                                                   : 0);
    }
    return units;
}

nn_status nn__store_units(nn__fitted *fitted, const nn__units *units)
{
    const nn__kernels *kernels = fitted->predictor.kernels;
    nn__arena *arena = &fitted->arena;
    nn__layer *layer = fitted->predictor.layers;
    const nn__sparse lists = units->inputs;
    const int64_t activation = layer->activation;
    const int64_t n_inputs = nn__n_values(&fitted->predictor.encoder);
    const int64_t n_entries = lists.starts[units->count];
    const bool is_sparse = n_inputs >= 128 && 4 * n_entries < n_inputs * units->count;

    if (is_sparse) {
        for (int64_t e = 0; kernels->type == NN_F32 && e < n_entries; e++)
            lists.entries[e].value = (float)lists.entries[e].value;
        *layer = nn__layer_create_sparse(arena, kernels, n_inputs, units->count,
                                         nn__copy_lists(arena, lists, units->count));
    } else {
        *layer = nn__layer_create(arena, kernels, n_inputs, units->count);
    }
    layer->n_linear = units->n_linear;
    nn__layer_set_activation(arena, layer, activation);
    NN__TRY(arena->status);
    for (int64_t j = 0; j < units->count; j++) {
        for (int64_t e = lists.starts[j]; !is_sparse && e < lists.starts[j + 1]; e++)
            nn__layer_put(layer, lists.entries[e].index, j, lists.entries[e].value);
        nn__layer_put(layer, nn__bias_row(layer), j, units->biases[j]);
        if (activation == NN__RBF)
            nn__put(kernels, layer->sharpness, j, units->sharpness[j]);
    }
    return NN_OK;
}

nn_status nn__replace_layers(nn__fitted *fitted, const nn__units *units)
{
    nn__predictor *predictor = &fitted->predictor;
    predictor->layers[1] = nn__layer_create(&fitted->arena, predictor->kernels, units->count,
                                            nn__n_outputs(predictor));
    return nn__store_units(fitted, units);
}

nn_status nn__elm_add_inputs(nn__fitted *fitted, int64_t count)
{
    /* The units that a new value reaches: enough to be learnt, and few enough to be cheap. */
    enum { REACH = 48 };
    if (count == 0)
        return NN_OK;
    NN__SCRATCH scratch = {0};
    const nn__layer *layer = fitted->predictor.layers;
    const int64_t at = fitted->predictor.encoder.tables.n_shared - count;
    const int64_t n_hidden = nn__n_activated(layer);
    const int64_t n_added = nn__min(count, nn__ceil_div(REACH * count, n_hidden));
    const nn__units old = nn__units_of(&scratch, layer);
    NN__TRY(scratch.status);
    nn__units units =
        nn__units_create(&scratch, old.count, old.inputs.starts[old.count] + n_added * n_hidden);
    NN__TRY(scratch.status);

    nn__random *random = &fitted->learner->random;
    for (int64_t j = 0; j < old.count; j++) {
        nn__entry *inputs = nn__next_inputs(&units);
        nn__units_add_copy(&units, &old, j, 1);
        nn__entry *end = nn__next_inputs(&units);
        for (nn__entry *input = inputs; input < end; input++)
            input->index += input->index >= at ? count : 0;
        /* A radial unit already falls off with any new value, and must never rise with one. */
        for (int64_t k = 0; j < n_hidden && k < n_added; k++) {
            const int64_t first = nn__part_start(count, k, n_added);
            const int64_t input =
                first + nn__random_below(random, nn__part_start(count, k + 1, n_added) - first);
            if (nn__random_below(random, n_added * n_hidden) >= REACH * count)
                continue;
            const double weight = nn__random_normal(random);
            *end++ = (nn__entry){at + input, layer->activation == NN__RBF ? -fabs(weight) : weight};
        }
        nn__sort_entries(inputs, end - inputs);
        units.inputs.starts[j + 1] = end - units.inputs.entries;
    }
    return nn__store_units(fitted, &units);
}
