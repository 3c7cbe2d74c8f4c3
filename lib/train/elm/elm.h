/* The Extreme Learning Machine: a random hidden layer H, and output weights B that minimise
 * sum w |[1, h] B - y|^2 + ridge |B|^2. docs/architecture.md has its states, and docs/numerics.md
 * the routes to B. */
#pragma once

#include "train/learner.h"
#include "train/linalg/decompose.h"
#include "train/linalg/factor.h"

/* clang-format off */
typedef enum {        /* the rows are in | `damped`  | the output weights */
    NN__ELM_EMPTY,    /* nothing yet     |           | not valid          */
    NN__ELM_SUMMED,   /* `gram`          | valid     | valid              */
    NN__ELM_FACTORED, /* `rows`          |           | valid              */
    NN__ELM_DAMPED,   /* `rows`          | valid     | valid              */
    NN__ELM_UNSOLVED, /* `rows`          |           | not valid          */
    NN__N_ELM_STATES
} nn__elm_state;
/* clang-format on */

typedef struct nn__elm {
    nn__elm_state state;
    nn__gram gram;
    double gram_noise; /* a bound on how far rounding has moved its eigenvalues */
    nn__factor rows;   /* without the ridge, which is then neither forgotten nor merged twice */
    double ridge, damped_ridge;
    /* Each factor is of the rows and its ratio times `damped_ridge`. The first has the ratio 1, and
     * a regressor's intervals share it. */
    int64_t n_ridges;
    double ratios[NN__MAX_RIDGES];
    nn__factor damped[NN__MAX_RIDGES];
    double least_ridge;     /* below this, the rounding of a Gram route would show */
    double weight;          /* of all the rows, after forgetting */
    double *unseen_error;   /* for each target, what the residual misses of the squared error */
    bool is_fixed;          /* it is for merging, and keeps its encoder and its ridge */
    int64_t rows_at_choice; /* rows_seen when the ridge was last chosen */
} nn__elm;

static inline nn__elm *nn__elm_of(const nn__fitted *fitted)
{
    return fitted->learner->state;
}

static inline bool nn__elm_has_damped(const nn__elm *elm)
{
    return elm->state == NN__ELM_SUMMED || elm->state == NN__ELM_DAMPED;
}

/* Which of the damped factors a target has. */
static inline int64_t nn__ridge_of(const nn__fitted *fitted, int64_t target)
{
    int64_t k = nn__elm_of(fitted)->n_ridges - 1;
    while (k > 0 && nn__elm_of(fitted)->ratios[k] != nn__ridge_ratio(&fitted->report, target))
        k--;
    return k;
}

static inline int64_t nn__n_unknowns(const nn__fitted *fitted)
{
    return fitted->predictor.layers[0].n_units + 1;
}

/* The first of the unknowns that the ridge holds back. With scaling on the bias is free, so that
 * the ridge cannot pull predictions away from the targets' mean. */
static inline int64_t nn__first_damped(const nn__fitted *fitted)
{
    return nn__is_scaled(fitted) ? 1 : 0;
}

static inline bool nn__is_bounded(int64_t activation)
{
    return activation != NN__IDENTITY && activation != NN__RELU;
}

/* The smallest ridge to choose: below it, the rounding of the hidden values would be fitted. */
static inline double nn__elm_lowest_ridge(const nn__fitted *fitted)
{
    const nn__elm *elm = nn__elm_of(fitted);
    const double rounding = fitted->predictor.kernels->type == NN_F32 ? 1e-11 : 1e-16;
    return fmax(rounding * elm->weight, elm->least_ridge);
}

/* An empty state of its own on another's predictor, for a pass that must leave that one alone. */
typedef struct nn__trial {
    nn__fitted fitted;
    nn__learner learner;
    nn__elm elm;
} nn__trial;

static inline void nn__trial_open(const nn__fitted *fitted, nn__trial *trial)
{
    *trial = (nn__trial){
        {.predictor = fitted->predictor, .report = fitted->report, .learner = &trial->learner},
        {.state = &trial->elm},
        {NN__ELM_EMPTY, .ridge = nn__elm_of(fitted)->ridge,
         .unseen_error = nn__elm_of(fitted)->unseen_error}};
}

/* state.c */

/* The one way to change state. It tells the predictor and the report too. */
void nn__elm_enter(nn__fitted *fitted, nn__elm_state state);

/* Sets the state's ratios from the report's. False if they are too many. */
bool nn__elm_list_ridges(const nn__fitted *fitted);

/* Sets a row [bias, weights] for each output, by the damped factors. */
void nn__elm_back_substitute(const nn__fitted *fitted, nn__grid solution);

/* Sets `damped` from `rows` and `ridge`, or the smallest ridge that registers. It cannot fail. */
void nn__elm_damp(const nn__fitted *fitted, double ridge, nn__grid workspace);

/* Allocates the damped factors, unless it has them. */
nn_status nn__elm_allocate_damped(nn__fitted *fitted);

/* Allocates all that nn__elm_damp needs. */
nn_status nn__elm_prepare_damping(nn__arena *scratch, nn__fitted *fitted, nn__grid *workspace);

/* NN__ELM_SUMMED becomes NN__ELM_DAMPED. Other states stay. */
nn_status nn__elm_factorize(nn__fitted *fitted);

/* Sets the output layer from a row [bias, weights] for each output. */
void nn__elm_set_output(const nn__fitted *fitted, nn__grid solution);

/* Fails if the factor or the output weights have overflowed. */
nn_status nn__elm_check_finite(const nn__fitted *fitted);

/* The entries of nn__elm_learner that have files of their own. */
nn__train_fn nn__elm_create_layers, nn__elm_fit, nn__elm_update;
bool nn__elm_updates_in_place(const nn__job *job, const nn__fitted *fitted,
                              const nn__dataset *data);
nn_status nn__elm_add_inputs(nn__fitted *fitted, int64_t count);
nn_status nn__elm_merge(nn__job *job, const nn_model *other);
nn_status nn__elm_solve(nn__job *job, nn__fitted *fitted);
