/* Turns the scores of an ELM or a perceptron into probabilities. The logit a s + b s |s|, with a >
 * 0 and b >= 0, rises through 0, so the most probable class is always the predicted one. */
#pragma once

#include "train/learner.h"

typedef struct nn__calibration {
    double parameters[2];
    double information[3]; /* how firmly earlier rows hold them: aa, ab and bb of the Hessian */
    double gain; /* the mean log loss that nn__calibrate saved, beside the classes' shares alone */
} nn__calibration;

nn__calibration nn__calibration_of(const nn__fitted *fitted);
void nn__set_calibration(nn__fitted *fitted, const nn__calibration *calibration);

/* A row of scores and one of -1/+1 targets for each weight. */
typedef struct nn__scored {
    nn__grid scores, targets;
    double *weights;
} nn__scored;

/* Fits it by maximum likelihood. Rows of an update move it only as far as its information allows.
 */
nn_status nn__calibrate(nn__job *job, const nn__dataset *data, const nn__scored *scored,
                        nn__calibration *calibration);

/* With no rows yet, and room for as many as a calibration has use for, up to `most_rows`. */
nn__scored nn__scored_create(nn__arena *arena, int64_t n_outputs, int64_t most_rows);

/* Adds the predictor's scores, times `gain`, for this share of that room. */
nn_status nn__add_scores(nn__job *job, const nn__predictor *predictor, const nn__dataset *data,
                         double share, double gain, nn__scored *scored);

/* Calibrates on the predictor's scores for a sample of the rows. */
nn_status nn__calibrate_on_rows(nn__job *job, const nn__predictor *predictor,
                                const nn__dataset *data, nn__calibration *calibration);
