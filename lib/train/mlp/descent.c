#include "train/mlp/descent.h"

#include <math.h>

static const double adam_beta2 = 0.999;

/* The share of the steps over which the rate rises. Longer is safer, and wastes more of them. */
static const double warmup_share = 0.05;

/* A step is split among threads only in parts of this many multiply-adds and rows: smaller
 * ones spend more on meeting than they save. */
static const double part_work = 1e6;
enum { PART_ROWS = 12 };

nn_status nn__descent_create(nn__job *job, nn__fitted *fitted, const nn__dataset *data,
                             nn__recipe recipe, int64_t *order, int64_t n_rows, bool is_alone,
                             nn__descent *descent)
{
    const nn__predictor *predictor = &fitted->predictor;
    nn__mlp *state = fitted->learner->state;
    recipe.batch_size = nn__min(recipe.batch_size, n_rows);
    *descent = (nn__descent){job->options,   recipe,          state, &fitted->learner->random,
                             .order = order, .n_rows = n_rows};
    descent->n_planned_steps = (int64_t)fmin(
        (double)recipe.epochs * (double)nn__ceil_div(n_rows, recipe.batch_size), 0x1p62);

    const double row_work = 3 * nn__predictor_work(predictor, nn__row_values(data));
    const double step_work = row_work * (double)recipe.batch_size;
    const int n_workers =
        is_alone ? 1 : nn__job_workers(job, step_work * (double)descent->n_planned_steps);
    const int64_t n_parts =
        (int64_t)fmin(step_work / part_work, (double)recipe.batch_size / PART_ROWS);
    NN__TRY(nn__backprop_create(&job->scratch, predictor, data, recipe.batch_size, job->team,
                                nn__clamp(n_parts, 1, n_workers), &descent->backprop));
    descent->backprop.first_moments = state->first_moments;
    descent->backprop.second_moments = state->second_moments;
    return NN_OK;
}

static double scheduled_rate(const nn__descent *descent)
{
    const double rate = descent->recipe.learning_rate;
    if (!descent->recipe.has_schedule)
        return rate;
    const double done = (double)descent->n_steps / (double)descent->n_planned_steps;
    const double next = (double)(descent->n_steps + 1) / (double)descent->n_planned_steps;
    return rate * fmin(next / warmup_share, 1) * (1 + cos(M_PI * done)) / 2;
}

/* Adam's moments start at 0. This undoes that bias, which is gone after some thousands of steps. */
static double bias_correction(double beta1, int64_t step)
{
    const double t = (double)step;
    return t > 40 / (1 - fmax(beta1, adam_beta2))
               ? 1
               : sqrt(1 - pow(adam_beta2, t)) / (1 - pow(beta1, t));
}

void nn__descent_begin_epoch(nn__descent *descent)
{
    if (descent->options->shuffle)
        nn__shuffle(descent->random, descent->order, descent->n_rows);
    descent->n_rows_done = 0;
    descent->loss = 0;
}

void nn__descent_advance(nn__descent *descent, int64_t row)
{
    while (descent->n_rows_done < nn__min(row, descent->n_rows)) {
        const nn__rows batch = {
            descent->order, descent->n_rows_done,
            nn__min(descent->recipe.batch_size, descent->n_rows - descent->n_rows_done)};
        nn__step step = {.gradient_scale = 1 / (double)batch.count,
                         .rate = scheduled_rate(descent),
                         .decay = descent->recipe.weight_decay,
                         .beta1 = descent->options->momentum,
                         .beta2 = adam_beta2};
        descent->state->n_steps++;
        if (descent->options->optimizer == NN__ADAM)
            step.rate *= bias_correction(step.beta1, descent->state->n_steps);

        descent->loss += nn__backprop_step(&descent->backprop, batch, step);
        descent->n_rows_done += batch.count;
        if (descent->n_steps++ == 0)
            descent->first_loss = descent->loss / (double)batch.count;
    }
}

double nn__descent_loss(const nn__descent *descent)
{
    const double loss = descent->loss / (double)descent->n_rows_done;
    return loss < 1e9 * fmax(descent->first_loss, 1) ? loss : INFINITY;
}
