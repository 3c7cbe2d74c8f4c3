/* A perceptron can separate rows that it cannot predict, so its own scores flatter it. Twins that
 * each lack a fold give honest ones. */
#include "train/calibrate.h"
#include "train/folds.h"
#include "train/perceptron/perceptron.h"

/* Each weight flatters the rows' summed log loss by about 1. That is not worth a second fit if the
 * model gains many times as much, on enough independent rows for each input that they are not
 * separable by chance. A sample shows whether they are independent. */
enum { GAIN_PER_WEIGHT = 10, ROWS_PER_INPUT = 50, SAMPLED_ROWS = 4096 };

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
                           double own_gain, bool *needs_twins)
{
    /* A twin starts from nothing, so it stands only for a whole fit that did so too. */
    *needs_twins = data->role == NN__FIT && !job->is_stopped && !nn__starts_warm(job) &&
                   fitted->report.scale != NN__SCALE_GIVEN;
    const nn__layer *layer = fitted->predictor.layers;
    const double rows_per_input = (double)data->n_weighted_rows / (double)layer->n_inputs;
    const double units_per_choice = data->task == NN__CLASSIFY ? (double)layer->n_units : 1;
    if (!*needs_twins || rows_per_input < ROWS_PER_INPUT ||
        own_gain * rows_per_input < GAIN_PER_WEIGHT * units_per_choice)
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

/* Changes nothing if no fold can be held out. */
static nn_status calibrate_on_twins(nn__job *job, nn__fitted *fitted, const nn__dataset *data,
                                    nn__calibration *calibration)
{
    const nn__predictor *predictor = &fitted->predictor;
    nn__scored scored =
        nn__scored_create(&job->scratch, nn__n_outputs(predictor), data->n_weighted_rows);
    NN__TRY(job->scratch.status);
    nn__folds folds;
    NN__TRY(nn__make_folds(job, &predictor->encoder, data, NN__MAX_ROWS,
                           &(nn__random){(uint64_t)job->options->seed}, &folds));

    int64_t n_held = 0;
    for (int64_t fold = NN__FOLDS - 1; fold >= 0 && n_held < ENOUGH_ROWS; fold--) {
        nn__split split;
        NN__TRY(nn__split_rows(&job->scratch, &folds, data, fold * NN__FOLD_WIDTH, NN__FOLD_WIDTH,
                               &split));
        if (split.n_held > 0)
            NN__TRY(score_fold(job, fitted, data, split, &scored));
        n_held += split.n_held;
    }
    if (n_held == 0)
        return NN_OK;
    fitted->report.validation = folds.kind;
    return nn__calibrate(job, data, &scored, calibration);
}

nn_status nn__calibrate_perceptron(nn__job *job, nn__fitted *fitted, const nn__dataset *data)
{
    nn__calibration calibration = nn__calibration_of(fitted);
    NN__TRY(nn__calibrate_on_rows(job, &fitted->predictor, data, &calibration));
    fitted->report.validation = NN__NO_VALIDATION;

    bool needs_twins = false;
    NN__TRY(find_need(job, fitted, data, calibration.gain, &needs_twins));
    if (needs_twins)
        NN__TRY(calibrate_on_twins(job, fitted, data, &calibration));
    nn__set_calibration(fitted, &calibration);
    return NN_OK;
}
