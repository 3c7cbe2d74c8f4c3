#include "train/classes.h"

#include <math.h>

static nn__output_source source_of(nn__labels old, nn__labels labels, int64_t output)
{
    /* A single score stands for the second class, and its negative for the first. */
    const int64_t class = labels.count <= 2 ? 1 : output;
    const int64_t old_class = class < labels.count ? nn__find_class(old, labels.values[class]) : -1;
    if (old.count > 2)
        return (nn__output_source){nn__max(old_class, 0), old_class >= 0};
    if (old_class < 0)
        return (nn__output_source){0, old.count == 1 && labels.count == 2};
    return (nn__output_source){0, old_class == 1 ? 1 : -1};
}

void nn__remap_outputs(nn__arena *arena, nn__layer *layer, const nn__output_source *sources,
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

nn_status nn__add_classes(nn__job *job, nn__fitted *fitted, nn__labels labels)
{
    nn__predictor *predictor = &fitted->predictor;
    if (labels.count == predictor->output.labels.count)
        return NN_OK;
    const int64_t n_outputs = nn__scores_for(labels.count);
    NN__TRY(nn__check_layer_size(nn__output_layer(predictor)->n_inputs, n_outputs));
    nn__output_source *sources = NN__NEW(&job->scratch, nn__output_source, n_outputs);
    NN__TRY(job->scratch.status);
    for (int64_t j = 0; j < n_outputs; j++)
        sources[j] = source_of(predictor->output.labels, labels, j);

    nn__remap_outputs(&fitted->arena, nn__output_layer(predictor), sources, n_outputs, false);
    predictor->output.labels = nn__labels_copy(&fitted->arena, labels);
    NN__TRY(fitted->arena.status);
    return nn__learner_type_of(job->model)->add_classes(fitted, sources);
}
