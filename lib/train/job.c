#include "train/job.h"

#include "data/view.h"

#include <math.h>

nn_status nn__report_progress(nn__job *job, double fraction, int64_t epochs, double loss)
{
    if (!job->context->progress)
        return NN_OK;
    fraction = 1 - (1 - job->fraction_past) * (1 - fraction);
    job->fraction = fmax(job->fraction, fraction); /* a trainer may start over */
    const int32_t answer = job->context->progress(job->context->user, job->fraction, epochs, loss);
    if (answer != NN_CONTINUE && answer != NN_STOP)
        return nn__fail(NN_ERROR_CANCELLED, "training was cancelled by the progress callback");

    /* Stopping a replay half-way would lose rows that the model had already learnt. */
    job->is_stopped |= answer == NN_STOP && job->mode != NN__REPLAY;
    return NN_OK;
}

nn_status nn__report_epoch(nn__job *job, nn__report *report, int64_t most_epochs)
{
    report->n_epochs++;
    return nn__report_within_epoch(job, report, 0, 1, most_epochs);
}

nn_status nn__report_within_epoch(nn__job *job, const nn__report *report, int64_t row,
                                  int64_t n_rows, int64_t most_epochs)
{
    if (row >= n_rows || job->is_stopped)
        return NN_OK;
    const double epochs = (double)report->n_epochs + (double)row / (double)n_rows;
    return nn__report_progress(job, epochs / (double)most_epochs, report->n_epochs,
                               report->n_epochs > 0 ? report->losses[report->n_epochs - 1] : NAN);
}

double nn__row_values(const nn__dataset *data)
{
    return data->is_sparse ? nn__stored_values(&data->x) / (double)data->x.rows
                           : (double)data->x.cols;
}

nn_status nn__create_layers(nn__fitted *fitted, const nn__sizes *hidden, int64_t n_outputs)
{
    nn__network *network = &fitted->network;
    network->n_layers = hidden->count + 1;
    network->layers = NN__NEW(&fitted->arena, nn__layer, network->n_layers);
    NN__TRY(fitted->arena.status);

    int64_t n_inputs = network->scaler.n_features;
    for (int64_t i = 0; i < network->n_layers; i++) {
        const int64_t n_units = i < hidden->count ? hidden->units[i] : n_outputs;
        NN__TRY(nn__check_layer_size(n_inputs, n_units));
        network->layers[i] = nn__layer_create(&fitted->arena, network->kernels, n_inputs, n_units);
        n_inputs = n_units;
    }
    return fitted->arena.status;
}

nn_status nn__adopt_given_layers(nn__job *job, const nn__fitted *fitted)
{
    const nn__given *given = &job->model->given;
    if (given->n_layers > fitted->network.n_layers)
        return nn__fail(NN_ERROR_OPTION, "%lld layers were set, but the option hidden makes %lld",
                        LLD(given->n_layers), LLD(fitted->network.n_layers));
    for (int64_t i = 0; i < given->n_layers; i++)
        NN__TRY(nn__network_adopt_layer(&job->scratch, &fitted->network, i, &given->layers[i]));
    return NN_OK;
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
    report->losses = report->validation_losses = report->updates = NULL;
}

nn_status nn__fail_diverged(double learning_rate)
{
    return nn__fail(NN_ERROR_DIVERGED, "training diverged at learning_rate = %g: lower it",
                    learning_rate);
}

nn_status nn__check_weights_sane(const nn__network *network, double learning_rate)
{
    /* Beyond this, float32 scores of the largest inputs could overflow. */
    const double largest = 1e19;
    for (int64_t i = 0; i < network->n_layers; i++)
        if (!nn__layer_is_within(&network->layers[i], largest))
            return nn__fail_diverged(learning_rate);
    return NN_OK;
}
