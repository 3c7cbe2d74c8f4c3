/* Turns the scores of an ELM or a perceptron into probabilities. The link a s + b s |s|, with a > 0
 * and b >= 0, rises through 0, so the most probable class is always the predicted one. */
#pragma once

#include "train/job.h"

typedef struct nn__link {
    double parameters[2];
    double information[3]; /* how firmly earlier rows hold them: aa, ab and bb of the Hessian */
} nn__link;

nn__link nn__link_of(const nn__fitted *fitted);
void nn__set_link(nn__fitted *fitted, const nn__link *link);

/* Fits the link by maximum likelihood, to a row of scores and of -1/+1 targets for each weight.
 * An update moves it only as far as its information allows. */
nn_status nn__calibrate(nn__job *job, int64_t task, nn__grid scores, nn__grid targets,
                        const double *weights, nn__link *link);

/* The same, on the network's scores for a sample of the rows. */
nn_status nn__calibrate_on_rows(nn__job *job, const nn__network *network, const nn__dataset *data,
                                nn__link *link);
