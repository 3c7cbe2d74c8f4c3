/* One training call: what it may use, and what it must clean up. */
#pragma once

#include "base/team.h"
#include "model/model.h"

struct nn_fit_context {
    nn__arena arena; /* owns only this struct */
    nn__weighting weighting;
    nn_matrix validation_x, validation_y; /* format 0 if there are none */
    nn_progress_fn progress;
    void *user;
};

typedef struct nn__job {
    const nn_model *model; /* as it was before the call */
    const nn__options *options;
    const nn_fit_context *context; /* never NULL */
    nn__arena scratch;
    nn__team *team;
    nn__fitted *fitted; /* what the model will adopt if all goes well */

    enum {
        NN__FIT,        /* nn_fit */
        NN__FIRST_ROWS, /* the first rows of a stream */
        NN__REPLAY,     /* the held rows of a stream, once more */
        NN__UPDATE      /* further rows */
    } mode;
    bool is_stopped;      /* the callback asked to keep what has been learnt */
    double fraction;      /* the last one reported */
    double fraction_past; /* the share of the work that came before what is now reported on */
} nn__job;

/* Calls the callback. It fails on NN_CANCEL, and notes NN_STOP. */
nn_status nn__report_progress(nn__job *job, double fraction, int64_t epochs, double loss);

/* Counts the epoch whose values are now on the report's curves, and reports it. */
nn_status nn__report_epoch(nn__job *job, nn__report *report, int64_t most_epochs);

/* Reports an epoch that has come as far as `row`, unless that is its end. */
nn_status nn__report_within_epoch(nn__job *job, const nn__report *report, int64_t row,
                                  int64_t n_rows, int64_t most_epochs);

/* Whether the job is changing the model itself, and so must not fail once it has begun. */
static inline bool nn__is_in_place(const nn__job *job, const nn__fitted *fitted)
{
    return fitted == job->model->fitted;
}

/* How many of the team's workers `work` multiply-adds are worth. */
static inline int nn__job_workers(const nn__job *job, double work)
{
    return nn__threads_for(work, nn__team_size(job->team));
}

/* The multiply-adds between two calls of the callback: some hundredths of a second. */
#define NN__WORK_BETWEEN_REPORTS 2e9

/* The values that a tile stores for a row, about. */
double nn__row_values(const nn__dataset *data);

/* A trainer's two entries. `fit` finds a network with its scalers and labels, and no layers. */
typedef nn_status nn__train_fn(nn__job *job, nn__fitted *fitted, const nn__dataset *data);

nn__train_fn nn__perceptron_fit, nn__perceptron_update;
nn__train_fn nn__mlp_fit, nn__mlp_update;
nn__train_fn nn__elm_fit, nn__elm_update;

/* Gives the network dense layers of zeros: the hidden ones, and the output layer. */
nn_status nn__create_layers(nn__fitted *fitted, const nn__sizes *hidden, int64_t n_outputs);

/* Overwrites the first layers with those that the caller set. */
nn_status nn__adopt_given_layers(nn__job *job, const nn__fitted *fitted);

/* Appends a value to one of the report's curves, as that of epoch report.n_epochs. */
nn_status nn__extend_curve(nn__fitted *fitted, double **curve, double value);

void nn__clear_curves(nn__fitted *fitted);

/* Fails with NN_ERROR_DIVERGED unless the weights are of a sane size. */
nn_status nn__check_weights_sane(const nn__network *network, double learning_rate);
nn_status nn__fail_diverged(double learning_rate);
