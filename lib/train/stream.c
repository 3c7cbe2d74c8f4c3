/* nn_partial_fit, for every kind of model.
 *
 * An encoder and a hidden layer chosen from a handful of rows would be poor for ever. So a young
 * stream keeps its rows, and starts again from all of them each time they have doubled. */
#include "train/calibrate.h"
#include "train/train.h"
#include "train/training.h"

/* What a call does with the warm-up's rows, once it has succeeded. */
typedef enum { DROPS_ROWS, KEEPS_ROWS, KEEPS_REFITTED_ROWS } warmup_step;

/* Changes `fitted`, which is a copy unless nothing here can fail half-way. */
static nn_status update(nn__job *job, nn__fitted *fitted, const nn__growth *growth)
{
    const nn__learner_type *type = nn__learner_type_of(job->model);
    const nn__predictor *predictor = &fitted->predictor;
    nn__dataset data = *growth->data;
    data.role = NN__UPDATE;
    const bool calibrates = type->is_calibrated && data.task != NN__REGRESS &&
                            predictor->readiness == NN__READY &&
                            data.labels.count == predictor->output.labels.count;
    NN__TRY(nn__make_room_for(job, fitted, growth, &data));

    /* Scores from before a row is learnt are honest ones to calibrate on. */
    nn__calibration calibration = nn__calibration_of(fitted);
    if (calibrates)
        NN__TRY(nn__calibrate_on_rows(job, predictor, &data, &calibration));
    NN__TRY(type->update(job, fitted, &data));
    nn__set_calibration(fitted, &calibration);
    return NN_OK;
}

static nn_status continue_stream(nn__job *job, nn_model *model, const nn__growth *growth)
{
    const nn__learner_type *type = nn__learner_type_of(model);
    if (!nn__grows(growth) && type->updates_in_place &&
        type->updates_in_place(job, model->fitted, growth->data))
        return update(job, model->fitted, growth);
    NN__TRY(nn__copy_learnt(model, &job->fitted));
    return update(job, job->fitted, growth);
}

/* Fits afresh on the warm-up's rows, of which the last `n_taken` are the first of `data`. */
static nn_status replay(nn__job *job, nn_model *model, const nn__dataset *data, int64_t n_taken)
{
    nn__dataset kept;
    NN__TRY(nn__warmup_open(&model->training->warmup, &job->scratch, data->x.cols, data->task,
                            data->labels, &kept));
    kept.role = NN__REPLAY;
    NN__TRY(nn__fit_afresh(job, &kept, model->fitted->predictor.kernels->type));
    /* Rows of no weight are counted, but not kept. */
    job->fitted->report.rows_seen = model->fitted->report.rows_seen + n_taken;

    const nn__dataset rest = nn__dataset_slice(data, n_taken, data->x.rows - n_taken);
    if (rest.total_weight == 0)
        return NN_OK;
    nn__growth growth;
    NN__TRY(nn__plan_for(job, job->fitted, &rest, &growth));
    return update(job, job->fitted, &growth);
}

static nn_status begin_stream(nn__job *job, nn__warmup *warmup, nn__dataset *data,
                              warmup_step *step)
{
    data->role = NN__FIRST_ROWS;
    const int32_t precision = nn__choose_precision(job, data);
    NN__TRY(nn__job_add_threads(job, data->x.rows));
    NN__TRY(nn__fit_afresh(job, data, precision));
    if (data->x.rows >= job->options->warmup_rows ||
        !nn__learner_type_of(job->model)->needs(job, data, precision).warmup)
        return NN_OK;
    *step = KEEPS_REFITTED_ROWS;
    return nn__warmup_append(warmup, &job->scratch, data);
}

static nn_status add_to_stream(nn__job *job, nn_model *model, nn__growth growth, warmup_step *step)
{
    const nn__dataset *data = growth.data;
    nn__warmup *warmup = &model->training->warmup;
    if (warmup->n_rows > 0) {
        const int64_t room = nn__max(job->options->warmup_rows - warmup->n_rows, 0);
        const nn__dataset taken = nn__dataset_slice(data, 0, nn__min(data->x.rows, room));
        NN__TRY(nn__warmup_append(warmup, &job->scratch, &taken));
        if (data->x.rows >= room || warmup->n_rows >= 2 * warmup->n_rows_at_refit) {
            *step = data->x.rows >= room ? DROPS_ROWS : KEEPS_REFITTED_ROWS;
            NN__TRY(nn__job_add_threads(job, warmup->n_rows + data->x.rows));
            return replay(job, model, data, taken.x.rows);
        }
        growth.scales_columns = false; /* the next refit will notice them */
    }
    NN__TRY(nn__job_add_threads(job, data->x.rows));
    return continue_stream(job, model, &growth);
}

static nn_status partial_fit(nn__job *job, nn_model *model, const nn_matrix *x, const nn_matrix *y,
                             warmup_step *step)
{
    if (job->context->validation_x.format)
        return nn__fail(NN_ERROR_ARGUMENT, "nn_partial_fit uses no validation set");
    if (job->options->class_weight == NN__BALANCED)
        return nn__fail(NN_ERROR_OPTION, "class_weight = balanced needs all the rows at once: give "
                                         "nn_partial_fit the class weights instead");

    /* A learner that cannot resume from layers that were set starts from the hidden one. */
    const bool continues = model->fitted && (nn__learner_type_of(model)->resumes ||
                                             model->fitted->report.scale != NN__SCALE_GIVEN);
    const nn__weighting *weighting = &job->context->weighting;
    nn__dataset data;
    NN__TRY(continues ? nn__open_further_rows(job, x, y, weighting, &data)
                      : nn__dataset_open(&job->scratch, x, y, job->options->task, (nn__labels){0},
                                         weighting, &data));
    nn__growth growth = {0};
    if (continues)
        NN__TRY(nn__plan_for(job, model->fitted, &data, &growth));
    if (data.total_weight == 0)
        return NN_OK;

    nn__warmup *warmup = &model->training->warmup;
    const int64_t n_seen = continues ? model->fitted->report.rows_seen : 0;
    NN__TRY(continues ? add_to_stream(job, model, growth, step)
                      : begin_stream(job, warmup, &data, step));
    if (job->is_stopped && *step != DROPS_ROWS) {
        /* The next refit must not learn the rows that this call did not count. */
        const int64_t n_done = job->fitted->report.rows_seen - n_seen;
        warmup->n_rows -= nn__dataset_slice(&data, n_done, data.x.rows - n_done).n_weighted_rows;
    }
    return NN_OK;
}

nn_status nn_partial_fit(nn_model *model, const nn_matrix *x, const nn_matrix *y,
                         const nn_fit_context *context)
{
    NN__REQUIRE(model);
    nn__warmup *warmup = &model->training->warmup;
    const int64_t n_kept = warmup->n_rows;
    warmup_step step = n_kept > 0 ? KEEPS_ROWS : DROPS_ROWS;
    nn__job job = nn__job_begin(model, context);
    nn__room room;
    if (x && x->rows == 1)
        job.scratch = nn__arena_in(&room);
    const nn_status status = nn__job_end(&job, model, partial_fit(&job, model, x, y, &step));

    if (status != NN_OK)
        warmup->n_rows = n_kept;
    else if (step == DROPS_ROWS)
        nn__warmup_clear(warmup);
    else if (step == KEEPS_REFITTED_ROWS)
        warmup->n_rows_at_refit = warmup->n_rows;
    return status;
}
