/* Makes, copies and stores the parts of a model that only training uses. */
#include "train/training.h"

#include "runtime/training.h"
#include "train/learner.h"

#include <float.h>

const nn__learner_type *nn__learner_type_of(const nn_model *model)
{
    static const nn__learner_type *const types[] = {[NN_PERCEPTRON] = &nn__perceptron_learner,
                                                    [NN_MLP] = &nn__mlp_learner,
                                                    [NN_ELM] = &nn__elm_learner};
    return types[model->kind];
}

nn_status nn__create_training(nn_model *model)
{
    model->training = NN__NEW(&model->arena, nn__training, 1);
    return model->arena.status;
}

void nn__free_training(nn_model *model)
{
    if (model->training) {
        nn__arena_free(&model->training->given.arena);
        nn__warmup_clear(&model->training->warmup);
    }
}

nn_status nn__add_learner(const nn_model *model, nn__random random, nn__fitted *fitted)
{
    const nn__learner learner = {
        random, .state = NN__NEW(&fitted->arena, char, nn__learner_type_of(model)->state_size)};
    fitted->learner = nn__duplicate(&fitted->arena, &learner, 1, sizeof learner);
    return fitted->arena.status;
}

nn_status nn__require_learner(const nn__fitted *fitted)
{
    return fitted->learner
               ? NN_OK
               : nn__fail(NN_ERROR_STATE, "this model has no training state: it is a copy for "
                                          "serving, or its layers were set by hand");
}

nn_status nn__compute_rank(const nn__fitted *fitted, int64_t *rank)
{
    NN__TRY(nn__require_learner(fitted));
    NN__SCRATCH scratch = {0};
    return nn__elm_learner.rank(&scratch, fitted, rank);
}

static nn_status copy_learner(const nn_model *model, int32_t parts, nn__fitted *copy)
{
    const nn__learner_type *type = nn__learner_type_of(model);
    const nn__learner *learner = model->fitted->learner;
    if (parts == NN_CLONE_SERVING)
        return copy->predictor.output.intervals.state == NN__INTERVALS_ON_REQUEST
                   ? type->add_intervals(model->fitted, copy)
                   : NN_OK;
    if (parts == NN_CLONE_EMPTY) {
        if (!type->forget_rows || model->fitted->report.scale == NN__SCALE_GIVEN)
            return nn__fail(NN_ERROR_STATE, "NN_CLONE_EMPTY needs an ELM that was fitted to rows");
        NN__TRY(nn__add_learner(model, (nn__random){0}, copy));
        return type->forget_rows(copy);
    }
    if (!learner)
        return NN_OK;
    nn__learner own = *learner;
    own.variation = nn__duplicate(&copy->arena, own.variation,
                                  2 * copy->predictor.encoder.n_features, sizeof(double));
    own.state = nn__duplicate(&copy->arena, own.state, 1, type->state_size);
    copy->learner = nn__duplicate(&copy->arena, &own, 1, sizeof own);
    NN__TRY(copy->arena.status);
    type->copy(copy);
    return copy->arena.status;
}

nn_status nn__copy_learnt(const nn_model *model, nn__fitted **copy)
{
    NN__TRY(nn__fitted_copy(model->fitted, copy));
    return copy_learner(model, NN_CLONE_ALL, *copy);
}

nn_status nn__copy_training(const nn_model *source, int32_t parts, nn_model *copy)
{
    if (source->fitted)
        NN__TRY(copy_learner(source, parts, copy->fitted));
    if (parts != NN_CLONE_ALL)
        return NN_OK;
    nn__given *given = &copy->training->given;
    given->n_layers = source->training->given.n_layers;
    given->layers = nn__layers_copy(&given->arena, source->training->given.layers, given->n_layers);
    NN__TRY(given->arena.status);
    return nn__warmup_copy(&source->training->warmup, &copy->training->warmup);
}

static void archive_given(nn__archive *archive, const nn__kind *kind, nn__given *given)
{
    int64_t n_features = given->layers ? given->layers->n_inputs : 0;
    nn__archive_integer(archive, &n_features, 1, NN__MAX_FEATURES, "number of features");
    nn__archive_layers(archive, &given->arena, nn__kernels_for(NN_F64), n_features,
                       &given->n_layers, &given->layers);
    if (nn__archive_allocated(archive, &given->arena))
        nn__archive_expect(archive,
                           given->n_layers <= kind->most_layers &&
                               given->layers->kind == NN__DENSE_LAYER &&
                               given->layers->n_units <= kind->most_units,
                           "shape of the layers");
    nn__archive_close(archive);
}

static void archive_learner(nn__archive *archive, const nn_model *model)
{
    nn__fitted *fitted = model->fitted;
    if (archive->is_reading)
        nn__add_learner(model, (nn__random){0}, fitted);
    if (!nn__archive_allocated(archive, &fitted->arena))
        return;
    nn__learner *learner = fitted->learner;
    nn__archive_bytes(archive, &learner->random.state, sizeof learner->random.state);
    nn__archive_reals(archive, learner->calibration_information, 3, -DBL_MAX, "calibration");
    if (nn__archive_presence(archive, learner->variation, "state of constant columns"))
        nn__archive_new_reals(archive, &fitted->arena, &learner->variation,
                              2 * fitted->predictor.encoder.n_features, 0, "sum");
    nn__learner_type_of(model)->archive(archive, fitted);
    nn__archive_close(archive);
}

void nn__archive_training(nn__archive *archive, nn_model *model)
{
    const nn__learner_type *type = nn__learner_type_of(model);
    nn__training *training = model->training;
    nn__fitted *fitted = model->fitted;
    if (nn__archive_open(archive, NN__GIVEN_SECTION, training->given.n_layers > 0))
        archive_given(archive, &nn__kinds[model->kind], &training->given);
    if (!fitted)
        return;
    if (nn__archive_open(archive, NN__LEARNER_SECTION, fitted->learner))
        archive_learner(archive, model);
    nn__archive_expect(archive,
                       fitted->predictor.readiness == NN__READY || (fitted->learner && type->solve),
                       "readiness");
    if (nn__archive_open(archive, NN__WARMUP_SECTION, training->warmup.n_rows > 0) &&
        nn__archive_expect(archive, fitted->learner && fitted->report.rows_seen > 0,
                           "warm-up rows"))
        nn__warmup_archive(archive, &fitted->predictor, &training->warmup);
}
