#include "train/mlp/recipe.h"

#include <math.h>

enum { REPLAY_EPOCHS = 8 };

nn__sizes nn__mlp_hidden_sizes(const nn__job *job, const nn__dataset *data)
{
    (void)data;
    const nn__given *given = &job->model->given;
    if (job->options->hidden.count > 0)
        return job->options->hidden;
    if (given->n_layers == 0)
        return (nn__sizes){1, {128}};

    /* The given layers, but for the last if that is the output layer of a whole network. */
    nn__sizes sizes = {.count = nn__min(given->n_layers, NN__MAX_HIDDEN_LAYERS)};
    if (given->n_layers > 1 && job->model->fitted)
        sizes.count = nn__min(given->n_layers, job->model->fitted->network.n_layers - 1);
    for (int64_t i = 0; i < sizes.count; i++)
        sizes.units[i] = given->layers[i].n_units;
    return sizes;
}

nn__recipe nn__mlp_recipe(const nn__job *job, const nn__network *network, int64_t n_rows)
{
    (void)network;
    const nn__options *options = job->options;
    nn__recipe recipe = {options->epochs, options->batch_size, options->learning_rate,
                         options->weight_decay, options->schedule == NN__COSINE};
    if (recipe.batch_size == NN__AUTO)
        recipe.batch_size = 64;
    if (recipe.epochs == NN__AUTO)
        recipe.epochs = 100;
    if (job->mode != NN__FIT) {
        recipe.epochs = job->mode == NN__REPLAY ? REPLAY_EPOCHS : 1;
        recipe.has_schedule = false;
    }
    if (recipe.learning_rate == NN__AUTO)
        recipe.learning_rate = recipe.has_schedule ? 0.01 : 0.002;
    if (recipe.weight_decay == NN__AUTO)
        recipe.weight_decay = 1 / (double)n_rows;
    return recipe;
}
