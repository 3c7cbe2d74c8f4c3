/* One training call: what it may use, and what it must clean up. */
#pragma once

#include "platform/team.h"
#include "runtime/model.h"
#include "train/data/dataset.h"

struct nn_fit_context {
    nn__arena arena; /* owns only this struct */
    nn__weighting weighting;
    nn_matrix groups, validation_x, validation_y; /* format 0 if there are none */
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

    bool is_stopped;      /* the callback asked to keep what has been learnt */
    bool has_cut_rows;    /* and a pass has ended early for that */
    double fraction;      /* the last one reported */
    double fraction_past; /* the share of the work that came before what is now reported on */
} nn__job;

nn__job nn__job_begin(const nn_model *model, const nn_fit_context *context);

/* Whether nn_fit goes on from what the model has learnt. Layers that were only set by hand are the
 * start of any fit, and get an encoder. */
bool nn__starts_warm(const nn__job *job);

/* Gives the job threads for this many rows. */
nn_status nn__job_add_threads(nn__job *job, int64_t n_rows);

/* On success, makes the callback's last call and hands job->fitted, if any, to the model. */
nn_status nn__job_end(nn__job *job, nn_model *model, nn_status status);

/* How many of the team's workers `work` multiply-adds are worth. */
static inline int nn__job_workers(const nn__job *job, double work)
{
    return nn__threads_for(work, nn__team_size(job->team));
}

/* The multiply-adds between two calls of the callback: some hundredths of a second. */
#define NN__WORK_BETWEEN_REPORTS 2e9

/* Calls the callback about the work on `data`. It fails on NN_CANCEL, and notes NN_STOP. */
nn_status nn__report_progress(nn__job *job, const nn__dataset *data, double fraction,
                              const nn__report *report);

/* Counts the epoch whose values are now on the report's curves, and reports it. Rows of `data`
 * past the `n_reached` of a first epoch were never seen, and are taken off the report's count. */
nn_status nn__finish_epoch(nn__job *job, const nn__dataset *data, nn__report *report,
                           int64_t n_reached, int64_t most_epochs);

/* Appends a value to one of the report's curves, as that of epoch report.n_epochs. */
nn_status nn__extend_curve(nn__fitted *fitted, double **curve, double value);

void nn__clear_curves(nn__fitted *fitted);
