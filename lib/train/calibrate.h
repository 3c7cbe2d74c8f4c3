/* Turns the scores of an ELM or a perceptron into probabilities. The logit a s + b s |s|, with a >
 * 0 and b >= 0, rises through 0, so the most probable class is always the predicted one. */
#pragma once

#include "train/learner.h"

typedef struct nn__calibration {
    double parameters[2];
    double information[3]; /* how firmly earlier rows hold them: aa, ab and bb of the Hessian */
} nn__calibration;

nn__calibration nn__calibration_of(const nn__fitted *fitted);
void nn__set_calibration(nn__fitted *fitted, const nn__calibration *calibration);

/* Fits it by maximum likelihood, to a row of scores and of -1/+1 targets for each weight.
 * Rows of an update move it only as far as its information allows. */
nn_status nn__calibrate(nn__job *job, const nn__dataset *data, nn__grid scores, nn__grid targets,
                        const double *weights, nn__calibration *calibration);

/* The same, on the predictor's scores for a sample of the rows. */
nn_status nn__calibrate_on_rows(nn__job *job, const nn__predictor *predictor,
                                const nn__dataset *data, nn__calibration *calibration);
