/* What a model needs in order to go on learning. Each kind keeps its own state behind one table. */
#pragma once

#include "train/data/standardize.h"
#include "train/job.h"

typedef struct nn__learner {
    nn__random random;
    double calibration_information[3]; /* see nn__calibration */
    double *variation;                 /* see nn__grow_encoder; allocated on first use */
    void *state;                       /* the kind's own */
} nn__learner;

/* What a learner asks of the shared code, given the options. */
typedef struct nn__needs {
    bool float64, prefers_float32;
    int64_t
        dense_units; /* of a first layer that is known to be dense, to refuse a huge one early */
    nn__encoding encoding;
    bool warmup; /* more rows would change what it chooses on the first ones */
} nn__needs;

/* A new output is `sign` times the old output `output`. A sign of 0 is a class never seen. */
typedef struct nn__output_source {
    int64_t output;
    double sign;
} nn__output_source;

typedef nn_status nn__train_fn(nn__job *job, nn__fitted *fitted, const nn__dataset *data);

typedef struct nn__learner_type {
    int64_t state_size;
    bool resumes;          /* `start` can take up any predictor, so a serving model learns on */
    bool is_calibrated;    /* its scores are no logits until nn__calibrate has seen them */
    bool learns_tables;    /* in a stream too */
    bool takes_validation; /* the caller's set */
    nn__needs (*needs)(const nn__job *job, const nn__dataset *data, int32_t precision);

    /* A fit is these three in turn, on a predictor that has its encoder and its output stage. */
    nn__train_fn *create_layers;
    nn_status (*start)(const nn__job *job, nn__fitted *fitted); /* fills learner->state */
    nn__train_fn *fit;

    nn__train_fn *update;
    /* The predictor has its new outputs already. */
    nn_status (*add_classes)(nn__fitted *fitted, const nn__output_source *sources);
    /* The encoder has grown, by `count` shared values and perhaps by rows of its tables. */
    nn_status (*add_inputs)(nn__fitted *fitted, int64_t count);
    /* Makes a copy of the state, which still points into the original, its own. */
    void (*copy)(nn__fitted *copy);
    void (*archive)(nn__archive *archive, nn__fitted *fitted);

    /* The rest are NULL but for a learner whose state is a sum over its rows. */

    /* NN_CLONE_EMPTY: turns a copy with a new learner into one that has seen no rows. */
    nn_status (*forget_rows)(nn__fitted *copy);
    /* Gives a copy with no learner the intervals that were NN__INTERVALS_ON_REQUEST. */
    nn_status (*add_intervals)(const nn__fitted *source, nn__fitted *copy);
    /* Whether its encoder must stay as it is, so that it can be merged. */
    bool (*is_fixed)(const nn__fitted *fitted);
    /* Whether `update` can fail only before it has changed anything, and so needs no copy. */
    bool (*updates_in_place)(const nn__job *job, const nn__fitted *fitted, const nn__dataset *data);
    nn_status (*merge)(nn__job *job, const nn_model *other); /* into a new job->fitted */
    nn_status (*solve)(nn__job *job, nn__fitted *fitted);
    nn_status (*rank)(nn__arena *scratch, const nn__fitted *fitted, int64_t *rank);
} nn__learner_type;

extern const nn__learner_type nn__perceptron_learner, nn__mlp_learner, nn__elm_learner;

const nn__learner_type *nn__learner_type_of(const nn_model *model);

/* Gives `fitted` a learner of the model's kind, whose state is all zeros. */
nn_status nn__add_learner(const nn_model *model, nn__random random, nn__fitted *fitted);

/* A copy of model->fitted with its learner. The caller destroys it, also on failure. */
nn_status nn__copy_learnt(const nn_model *model, nn__fitted **copy);

/* Fails for a model that has nothing to go on from. */
nn_status nn__require_learner(const nn__fitted *fitted);

static inline bool nn__is_scaled(const nn__fitted *fitted)
{
    return fitted->report.scale == NN__SCALE_STANDARD;
}
