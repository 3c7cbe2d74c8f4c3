#include "train/layers.h"

#include "train/training.h"

nn_status nn__create_layers(const nn__job *job, nn__fitted *fitted, const nn__sizes *hidden,
                            int64_t n_outputs)
{
    nn__predictor *predictor = &fitted->predictor;
    predictor->n_layers = hidden->count + 1;
    predictor->layers = NN__NEW(&fitted->arena, nn__layer, predictor->n_layers);
    NN__TRY(fitted->arena.status);

    const nn__tables *tables = &predictor->encoder.tables;
    int64_t n_inputs = tables->n_shared + tables->n_learnt;
    for (int64_t i = 0; i < predictor->n_layers; i++) {
        const bool is_hidden = i < hidden->count;
        const int64_t n_units = is_hidden ? hidden->units[i] * tables->n_members : n_outputs;
        NN__TRY(nn__check_layer_size(n_inputs, n_units));
        predictor->layers[i] =
            nn__layer_create(&fitted->arena, predictor->kernels, n_inputs, n_units);
        predictor->layers[i].activation = is_hidden ? job->options->activation : NN__IDENTITY;
        if (is_hidden && (i > 0 || tables->n_learnt > 0))
            nn__layer_set_groups(&predictor->layers[i], tables->n_members,
                                 i == 0 ? tables->n_shared : 0);
        n_inputs = i + 1 < hidden->count ? hidden->units[i] : n_units;
    }
    return fitted->arena.status;
}

nn_status nn__adopt_given_layers(nn__job *job, const nn__fitted *fitted)
{
    const nn__given *given = &job->model->training->given;
    if (given->n_layers > fitted->predictor.n_layers)
        return nn__fail(NN_ERROR_OPTION, "%lld layers were set, but the option hidden makes %lld",
                        LLD(given->n_layers), LLD(fitted->predictor.n_layers));
    for (int64_t i = 0; i < given->n_layers; i++)
        NN__TRY(nn__predictor_adopt_layer(&job->scratch, &fitted->predictor, i, &given->layers[i]));
    return NN_OK;
}

void nn__archive_like(nn__archive *archive, nn__arena *arena, const nn__layer *like, int64_t count,
                      nn__layer **layers)
{
    if (archive->is_reading)
        *layers = nn__duplicate(arena, like, count, sizeof **layers);
    for (int64_t i = 0; i < count && nn__archive_allocated(archive, arena); i++)
        nn__archive_weights(archive, arena, &(*layers)[i]);
}

nn_status nn__fail_diverged(double learning_rate)
{
    return nn__fail(NN_ERROR_DIVERGED, "training diverged at learning_rate = %g: lower it",
                    learning_rate);
}

nn_status nn__check_weights_sane(const nn__predictor *predictor, double learning_rate)
{
    /* Beyond this, float32 scores of the largest inputs could overflow. */
    const double largest = 1e19;
    for (int64_t i = 0; i < predictor->n_layers; i++)
        if (!nn__layer_is_within(&predictor->layers[i], largest))
            return nn__fail_diverged(learning_rate);
    return NN_OK;
}
