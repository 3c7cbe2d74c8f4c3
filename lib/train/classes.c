#include "train/classes.h"

#include "train/elm/elm.h"

#include <math.h>

/* A new output is `sign` times the old output `output`. A sign of 0 is a class never seen. */
typedef struct source {
    int64_t output;
    double sign;
} source;

static source source_of(nn__labels old, nn__labels labels, int64_t output)
{
    /* A single score stands for the second class, and its negative for the first. */
    const int64_t class = labels.count <= 2 ? 1 : output;
    const int64_t old_class = class < labels.count ? nn__find_class(old, labels.values[class]) : -1;
    if (old.count > 2)
        return (source){nn__max(old_class, 0), old_class >= 0};
    if (old_class < 0)
        return (source){0, old.count == 1 && labels.count == 2};
    return (source){0, old_class == 1 ? 1 : -1};
}

static void remap_layer(nn__arena *arena, nn__layer *layer, const source *sources,
                        int64_t n_outputs, bool is_square)
{
    const nn__layer old = *layer;
    *layer = nn__layer_create(arena, old.kernels, old.n_inputs, n_outputs);

    /* The logit s of two classes is the softmax of -s / 2 and s / 2. */
    const double share = old.n_units == 1 && n_outputs > 1 ? 0.5 : 1;
    for (int64_t j = 0; layer->packed && j < n_outputs; j++) {
        const double factor = is_square ? fabs(sources[j].sign) : sources[j].sign * share;
        for (int64_t i = 0; i <= old.n_inputs; i++)
            nn__layer_put(layer, i, j, factor * nn__layer_get(&old, i, sources[j].output));
    }
}

/* All rows so far have the target -1 for a new class: minus the bias column. */
static void remap_factor(nn__arena *arena, nn__factor *factor, const source *sources,
                         int64_t n_outputs)
{
    const nn__factor old = *factor;
    const int64_t n = old.grid.rows;
    *factor = nn__factor_create(arena, n, n_outputs);
    if (arena->status != NN_OK)
        return;
    factor->height = old.height;
    for (int64_t i = 0; i < old.height; i++) {
        const double *from = nn__grid_row(old.grid, i);
        double *to = nn__grid_row(factor->grid, i);
        for (int64_t j = i; j < n; j++)
            to[j] = from[j];
        for (int64_t j = 0; j < n_outputs; j++)
            to[n + j] = sources[j].sign ? sources[j].sign * from[n + sources[j].output] : -from[0];
    }
    for (int64_t j = 0; j < n_outputs; j++)
        factor->residuals[j] = fabs(sources[j].sign) * old.residuals[sources[j].output];
}

nn_status nn__add_classes(nn__job *job, nn__fitted *fitted, nn__labels labels)
{
    nn__arena *arena = &fitted->arena;
    nn__network *network = &fitted->network;
    nn__state *state = &fitted->state;
    const int64_t last = network->n_layers - 1;
    const int64_t n_outputs = nn__scores_for(labels.count);
    NN__TRY(nn__check_layer_size(network->layers[last].n_inputs, n_outputs));
    source *sources = NN__NEW(&job->scratch, source, n_outputs);
    NN__TRY(job->scratch.status);
    for (int64_t j = 0; j < n_outputs; j++)
        sources[j] = source_of(network->labels, labels, j);

    if (job->model->kind == NN_ELM) {
        NN__TRY(nn__elm_factorize_state(fitted));
        remap_factor(arena, &state->elm.rows, sources, n_outputs);
        state->elm.damped = (nn__factor){0};
        state->elm.damped_ridge = 0;
    }
    remap_layer(arena, &network->layers[last], sources, n_outputs, false);
    if (job->model->kind == NN_PERCEPTRON) {
        /* Weights from before a class existed would outvote it, so the average starts anew. */
        state->first = state->second = NULL;
        state->n_steps = 0;
    }
    if (state->first)
        remap_layer(arena, &state->first[last], sources, n_outputs, false);
    if (state->second)
        remap_layer(arena, &state->second[last], sources, n_outputs, true);
    network->labels = nn__labels_copy(arena, labels);
    return arena->status;
}
