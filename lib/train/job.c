#include "train/job.h"

#include <math.h>

nn__job nn__job_begin(const nn_model *model, const nn_fit_context *context)
{
    static const nn_fit_context no_context;
    return (nn__job){
        .model = model, .options = &model->options, .context = context ? context : &no_context};
}

bool nn__starts_warm(const nn__job *job)
{
    const nn__fitted *fitted = job->model->fitted;
    return job->options->warm_start && fitted && fitted->report.rows_seen > 0;
}

nn_status nn__job_add_threads(nn__job *job, int64_t n_rows)
{
    /* A few rows are not worth even the system call that counts the CPUs. */
    if (n_rows > 16)
        job->team =
            nn__team_create(&job->scratch, nn__threads_for(INFINITY, job->options->threads));
    return job->scratch.status;
}

nn_status nn__job_end(nn__job *job, nn_model *model, nn_status status)
{
    if (status == NN_OK && job->fitted && job->fraction < 1 && !job->is_stopped)
        status = nn__report_progress(job, &(nn__dataset){0}, 1, &job->fitted->report);
    if (status == NN_OK && job->fitted)
        nn__model_adopt(model, &job->fitted);
    nn__fitted_destroy(job->fitted);
    nn__team_stop(job->team);
    nn__arena_free(&job->scratch);
    return status;
}

nn_status nn__report_progress(nn__job *job, const nn__dataset *data, double fraction,
                              const nn__report *report)
{
    if (!job->context->progress)
        return NN_OK;
    fraction = 1 - (1 - job->fraction_past) * (1 - fraction);
    job->fraction = fmax(job->fraction, fraction); /* a learner may start over */
    const double loss = report->n_epochs > 0 ? report->losses[report->n_epochs - 1] : NAN;
    const int32_t answer =
        job->context->progress(job->context->user, job->fraction, report->n_epochs, loss);
    if (answer != NN_CONTINUE && answer != NN_STOP)
        return nn__fail(NN_ERROR_CANCELLED, "training was cancelled by the progress callback");

    /* Stopping a replay half-way would lose rows that the model had already learnt. */
    job->is_stopped |= answer == NN_STOP && data->role != NN__REPLAY;
    return NN_OK;
}

nn_status nn__finish_epoch(nn__job *job, const nn__dataset *data, nn__report *report,
                           int64_t n_reached, int64_t most_epochs)
{
    if (report->n_epochs++ == 0)
        report->rows_seen -= data->x.rows - n_reached;
    const double fraction = (double)report->n_epochs / (double)most_epochs;
    return job->is_stopped ? NN_OK : nn__report_progress(job, data, fraction, report);
}

nn_status nn__extend_curve(nn__fitted *fitted, double **curve, double value)
{
    /* A curve is full whenever its length is a power of two. */
    const int64_t length = fitted->report.n_epochs;
    if ((length & (length - 1)) == 0) {
        double *longer = NN__NEW(&fitted->arena, double, nn__max(2 * length, 1));
        NN__TRY(fitted->arena.status);
        for (int64_t i = 0; i < length; i++)
            longer[i] = (*curve)[i];
        *curve = longer;
    }
    (*curve)[length] = value;
    return NN_OK;
}

void nn__clear_curves(nn__fitted *fitted)
{
    nn__report *report = &fitted->report;
    report->n_epochs = 0;
    report->losses = report->validation_losses = report->validation_scores = report->updates = NULL;
}
