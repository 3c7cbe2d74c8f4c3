/* Everything that training gives a model. A call that could fail half-way builds a new one of
 * these, or works on a copy, and the model takes it only at the end. */
#pragma once

#include "base/random.h"
#include "linalg/factor.h"
#include "model/network.h"

/* What the read-only keys tell. */
typedef struct nn__report {
    int64_t rows_seen;
    int64_t n_epochs;
    double *losses, *validation_losses, *updates; /* one for each epoch, or NULL */
    double validation_error;
    double weight_decay;
    int64_t solver; /* NN__SOLVER_AUTO unless this is a trained ELM */
    int64_t rank;   /* -1 if it has not been computed */
} nn__report;

/* An ELM's least-squares problem [1, H] B = Y. */
typedef struct nn__elm_state {
    nn__factor
        rows; /* of the rows alone, so that the ridge is neither forgotten nor merged twice */
    double gram_noise; /* if above 0, `rows` still holds normal equations, which are this exact */
    nn__factor damped; /* of the rows and `damped_ridge`, if that is above 0 */
    double ridge, damped_ridge;
    double weight;          /* of all the rows, after forgetting */
    double *unseen_error;   /* for each target, what the residual misses of the squared error */
    int64_t rows_at_choice; /* of the ridge; 0 if it is not to be chosen again */
    bool is_solve_due;
} nn__elm_state;

/* What further training needs. Of this, a model for serving keeps only what an ELM's intervals do.
 */
typedef struct nn__state {
    nn__random random;
    int64_t n_steps;
    int64_t optimizer;
    nn__layer *first, *second; /* an MLP's moments; a perceptron's weights and their weighted sum */
    double link_information[3];
    double *watch; /* see nn__wake_columns; NULL until it is needed */
    nn__elm_state elm;
} nn__state;

typedef struct nn__fitted {
    nn__arena arena; /* owns all of this */
    nn__network network;
    bool is_scaled;
    bool is_sparse; /* it was trained on sparse tiles */
    nn__report report;
    nn__state state;
} nn__fitted;

/* With no network yet. Both of these leave *fitted for the caller to destroy, also on failure. */
nn_status nn__fitted_create(nn__fitted **fitted);

/* `parts` is one of NN_CLONE_*. */
nn_status nn__fitted_copy(const nn__fitted *source, int32_t parts, nn__fitted **fitted);

void nn__fitted_destroy(nn__fitted *fitted);

/* The first of an ELM's unknowns that the ridge holds back. With scaling on the bias is free, so
 * that the ridge cannot pull predictions away from the targets' mean. */
static inline int64_t nn__first_damped(const nn__fitted *fitted)
{
    return fitted->is_scaled ? 1 : 0;
}

/* Sets `damped` from an ELM's rows and `ridge`, and returns the ridge that it holds: a ridge too
 * small to register becomes the smallest that does. */
double nn__elm_damp(const nn__fitted *fitted, double ridge, nn__grid workspace, nn__factor *damped);
