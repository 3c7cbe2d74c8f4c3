/* A perceptron can separate rows that it cannot predict, so its own scores flatter it. Twins that
 * each lack a fold give honest ones. */
#include "train/calibrate.h"
#include "train/folds.h"
#include "train/perceptron/perceptron.h"

/* With this many independent rows for each weight of a class, the flattery is about 2%, and not
 * worth a second fit. A sample shows whether they are independent. */
enum { ROWS_PER_WEIGHT = 50, SAMPLED_ROWS = 4096 };

/* Folds are held out until they come to this many rows. Each costs about one more fit. */
enum { ENOUGH_ROWS = 400 };

static double length_of(const nn__layer *layer)
{
    double square = 0;
    for (int64_t i = 0; i < nn__packed_size(layer); i++)
        square +=
            nn__get(layer->kernels, layer->packed, i) * nn__get(layer->kernels, layer->packed, i);
    return sqrt(square);
}

static nn_status find_need(nn__job *job, const nn__fitted *fitted, const nn__dataset *data,
                           bool *needs_twins)
{
    /* A twin starts from nothing, so it stands only for a whole fit that did so too. */
    *needs_twins = data->role == NN__FIT && !job->is_stopped && !job->options->warm_start &&
                   fitted->report.scale != NN__SCALE_GIVEN;
    if (!*needs_twins ||
        data->n_weighted_rows < ROWS_PER_WEIGHT * fitted->predictor.layers->n_inputs)
        return NN_OK;
    const int64_t count = nn__min(data->n_weighted_rows, SAMPLED_ROWS);
    int64_t *rows = NN__NEW(&job->scratch, int64_t, count);
    NN__TRY(job->scratch.status);
    nn__random random = {(uint64_t)job->options->seed};
    const nn__dataset sample = nn__dataset_sample(data, &random, rows, count);
    nn__folds folds;
    NN__TRY(nn__make_folds(job, &fitted->predictor.encoder, &sample, count, &random, &folds));
    *needs_twins = folds.kind != NN__BY_ROWS;
    return NN_OK;
}

/* A twin's scores are brought to the scale of the model's weights. */
static nn_status score_fold(nn__job *job, const nn__fitted *fitted, const nn__dataset *data,
                            nn__split split, nn__scored *scored)
{
    const nn__dataset trained = nn__dataset_subset(data, split.rows, split.n_trained);
    const nn__dataset held = nn__dataset_subset(data, split.rows + split.n_trained, split.n_held);
    nn__fitted twin = {0};
    nn_status status = nn__train_twin(job, fitted, &trained, fitted->report.n_epochs, &twin);
    if (status == NN_OK) {
        const double gain =
            length_of(fitted->predictor.layers) / fmax(length_of(twin.predictor.layers), 1e-300);
        status = nn__add_scores(
            job, &twin.predictor, &held,
            scored->scores.rows == 0 && split.n_held >= ENOUGH_ROWS ? 1 : 1.0 / NN__FOLDS, gain,
            scored);
    }
    nn__arena_free(&twin.arena);
    return status;
}

nn_status nn__calibrate_perceptron(nn__job *job, nn__fitted *fitted, const nn__dataset *data)
{
    const nn__predictor *predictor = &fitted->predictor;
    nn__scored scored =
        nn__scored_create(&job->scratch, nn__n_outputs(predictor), data->n_weighted_rows);
    nn__folds folds = {.kind = NN__NO_VALIDATION};
    bool needs_twins = false;
    NN__TRY(find_need(job, fitted, data, &needs_twins));
    if (needs_twins)
        NN__TRY(nn__make_folds(job, &predictor->encoder, data, NN__MAX_ROWS,
                               &(nn__random){(uint64_t)job->options->seed}, &folds));

    int64_t n_held = 0;
    for (int64_t fold = NN__FOLDS - 1; needs_twins && fold >= 0 && n_held < ENOUGH_ROWS; fold--) {
        nn__split split;
        NN__TRY(nn__split_rows(&job->scratch, &folds, data, fold * NN__FOLD_WIDTH, NN__FOLD_WIDTH,
                               &split));
        if (split.n_held > 0)
            NN__TRY(score_fold(job, fitted, data, split, &scored));
        n_held += split.n_held;
    }
    nn__calibration calibration = nn__calibration_of(fitted);
    NN__TRY(n_held > 0 ? nn__calibrate(job, data, &scored, &calibration)
                       : nn__calibrate_on_rows(job, predictor, data, &calibration));
    nn__set_calibration(fitted, &calibration);
    fitted->report.validation = n_held > 0 ? folds.kind : NN__NO_VALIDATION;
    return NN_OK;
}
