#include "train/mlp/descent.h"

#include <math.h>

/* The share of the steps over which the rate rises. Longer is safer, and wastes more of them. */
static const double warmup_share = 0.05;

/* Until held-out rows say otherwise, this share of the targets is taken to be noise. */
static const double usual_noise = 0.3;

/* A second schedule peaks at this share of the first one's rate: enough to leave a poor minimum,
 * and too little to forget a good one. */
static const double cooling_peak = 0.5;

/* How much harder a plain network, which has no average to cancel its errors, shrinks for each unit
 * by which it overfits. More costs clean tables their detail. */
static const double overfit_shrink = 10;

static double schedule(const nn__descent *d, int64_t batch_rows)
{
    if (!d->recipe->has_schedule)
        return 1;
    const double n_rows = (double)d->split.n_trained;
    const double n_epochs = (double)(d->end_epoch - d->first_epoch);
    const double done =
        ((double)(d->epoch - d->first_epoch) + (double)d->n_rows_done / n_rows) / n_epochs;
    const double next = done + (double)batch_rows / n_rows / n_epochs;
    return (d->first_epoch > 0 ? cooling_peak : 1) * fmin(next / warmup_share, 1) *
           (1 + cos(M_PI * done)) / 2;
}

/* Adam's moments start at 0. This undoes that bias, which is gone after some thousands of steps. */
static double bias_correction(double beta1, double beta2, int64_t step)
{
    const double t = (double)step;
    return t > 40 / (1 - fmax(beta1, beta2)) ? 1 : sqrt(1 - pow(beta2, t)) / (1 - pow(beta1, t));
}

static double blind_loss(const nn__descent *d)
{
    return fmax(d->first_loss, d->recipe->blind_loss);
}

/* Adam's steps are as long whatever the noise, so it is the shrinking that must follow it: noisy
 * targets get smooth fits, and exact ones close fits. */
static double noise_deviation(const nn__descent *d)
{
    if (d->epoch == 0 || d->scored.count == 0)
        return sqrt(usual_noise);
    return sqrt(fmin(d->scored_loss / (double)d->scored.count / blind_loss(d), 1));
}

static void take_step(nn__descent *d)
{
    const nn__recipe *recipe = d->recipe;
    const nn__rows batch = {d->split.rows, d->n_rows_done,
                            nn__min(recipe->batch_size, d->split.n_trained - d->n_rows_done)};
    nn__update update = {.step = {.gradient_scale = 1 / (double)batch.count,
                                  .decay = recipe->weight_decay,
                                  .beta1 = d->options->momentum,
                                  .beta2 = recipe->beta2},
                         .paces = recipe->paces,
                         .of_rates = schedule(d, batch.count),
                         .number = ++d->n_steps,
                         .doubt = recipe->doubt};
    update.of_shrinks = update.of_rates * noise_deviation(d) *
                        (1 + d->recipe->is_plain * overfit_shrink * d->overfit) *
                        (double)batch.count / (double)recipe->batch_size;
    if (d->options->optimizer == NN__ADAM)
        update.of_rates *=
            bias_correction(update.step.beta1, recipe->beta2, d->n_steps_before + d->n_steps);
    d->n_rows_done += batch.count;
    update.is_last = d->n_rows_done == d->split.n_trained && d->epoch + 1 == d->end_epoch;

    d->loss += nn__backprop_step(&d->backprop, batch, &update);
    if (d->n_steps == 1)
        d->first_loss = d->loss / (double)batch.count;
}

static void copy_blocks(const nn__layer *source, const nn__layer *target, int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        memcpy(target[i].packed, source[i].packed,
               nn__packed_size(&source[i]) * source[i].kernels->size);
}

void nn__descent_score(nn__descent *d)
{
    nn__backprop_refresh(&d->scorer);
    d->n_right = 0;
    d->scored_loss = nn__backprop_loss(&d->scorer, d->scored, &d->n_right);
    const double gap = d->scored_loss / (double)d->scored.count - d->loss / (double)d->n_rows_done;
    d->overfit = d->n_rows_done > 0 ? fmax(gap, 0) / blind_loss(d) : 0;
    if (d->scored_loss <= d->best_loss * (1 + d->slack_rows / (double)d->scored.count)) {
        d->best_loss = fmin(d->best_loss, d->scored_loss);
        copy_blocks(d->member.blocks, d->best, d->member.n_blocks);
    }
}

void nn__descent_advance(nn__descent *d, double share)
{
    const int64_t n_rows = d->split.n_trained;
    if (d->n_rows_done == n_rows)
        return;
    while ((double)d->n_rows_done < share * (double)n_rows) {
        if (d->n_rows_done == 0 && d->options->shuffle)
            nn__shuffle(&d->random, d->split.rows, n_rows);
        take_step(d);
    }
    if (d->n_rows_done == n_rows && d->split.n_held + d->is_given > 0)
        nn__descent_score(d);
}

void nn__descent_next_epoch(nn__descent *d)
{
    d->epoch++;
    d->n_rows_done = 0;
    d->loss = 0;
}

void nn__descent_take_held_rows(nn__descent *d)
{
    d->split.n_trained += d->split.n_held;
    d->split.n_held = 0;
    d->best_loss = INFINITY;
}

void nn__descent_finish(const nn__descent *d)
{
    if (d->best && d->best_loss < INFINITY)
        copy_blocks(d->best, d->member.blocks, d->member.n_blocks);
}

void nn__descent_cool(nn__descent *d, int64_t n_epochs)
{
    nn__descent_finish(d);
    nn__backprop_refresh(&d->backprop);
    d->first_epoch = d->epoch;
    d->end_epoch = d->epoch + n_epochs;
}
