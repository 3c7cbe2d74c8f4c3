#include "train/mlp/descent.h"

#include <math.h>

/* The share of the steps over which the rate rises. Longer is safer, and wastes more of them. */
#define warmup_share TUNE(warm, 0.05)

static double schedule(const nn__descent *d, int64_t batch_rows)
{
    if (!d->recipe->has_schedule)
        return 1;
    const double n_rows = (double)d->split.n_trained;
    const double done =
        ((double)d->epoch + (double)d->n_rows_done / n_rows) / (double)d->recipe->epochs;
    const double next = done + (double)batch_rows / n_rows / (double)d->recipe->epochs;
    if (TUNE(linear, 0))
        return fmin(next / warmup_share, 1) * fmin((1 - done) * TUNE(linear, 0), 1);
    return fmin(next / warmup_share, 1) * (1 + cos(M_PI * done)) / 2;
}

/* Adam's moments start at 0. This undoes that bias, which is gone after some thousands of steps. */
static double bias_correction(double beta1, double beta2, int64_t step)
{
    const double t = (double)step;
    return t > 40 / (1 - fmax(beta1, beta2)) ? 1 : sqrt(1 - pow(beta2, t)) / (1 - pow(beta1, t));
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
                         .number = ++d->n_steps,
                         .dropout = recipe->dropout};
    update.of_rates = update.of_shrinks = schedule(d, batch.count);
    update.of_shrinks *= pow(update.of_shrinks, TUNE(shrink_pow, 0)) * (double)batch.count /
                         (double)recipe->batch_size;
    update.of_shrinks *=
        pow(d->noise / 0.3, TUNE(noise_s, 0)) * exp(TUNE(div_s, 0) * d->place + d->strain);
    update.dropout *= pow(d->noise / 0.3, TUNE(noise_d, 0));
    update.of_rates *= pow(d->noise / 0.3, TUNE(noise_r, 0)) * exp(-TUNE(strain_r, 0) * d->strain);
    nn__pace paces[200];
    memcpy(paces, recipe->paces, d->member.n_blocks * sizeof *paces);
    if (nn__has_learnt_inputs(&d->member)) {
        paces[d->member.n_layers + NN__CURVES_BLOCK].rate *= exp(TUNE(div_step, 0) * d->place);
    }
    update.paces = paces;
    if (TUNE(short_batch, 0))
        update.step.gradient_scale = 1 / (double)nn__min(recipe->batch_size, d->split.n_trained);
    update.dropout *= pow(update.of_rates, TUNE(drop_pow, 0));
    if (d->options->optimizer == NN__ADAM)
        update.of_rates *=
            bias_correction(update.step.beta1, recipe->beta2, d->n_steps_before + d->n_steps);
    if (recipe->dropout > 0)
        update.seed = nn__random_bits(&d->random);
    d->n_rows_done += batch.count;
    update.is_last = d->n_rows_done == d->split.n_trained && d->epoch + 1 == recipe->epochs;

    d->loss += nn__backprop_step(&d->backprop, batch, &update);
    if (d->n_steps == 1)
        d->first_loss = d->loss / (double)batch.count;
}

void nn__copy_blocks(const nn__layer *source, const nn__layer *target, int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        memcpy(target[i].packed, source[i].packed,
               nn__packed_size(&source[i]) * source[i].kernels->size);
}

static void blend(const nn__layer *source, const nn__layer *target, int64_t count, double share)
{
    for (int64_t i = 0; i < count; i++) {
        const int64_t size = nn__packed_size(&source[i]);
        if (source[i].kernels->type == NN_F32)
            for (int64_t j = 0; j < size; j++)
                ((float *)target[i].packed)[j] += (float)share * (((float *)source[i].packed)[j] -
                                                                  ((float *)target[i].packed)[j]);
        else
            for (int64_t j = 0; j < size; j++)
                ((double *)target[i].packed)[j] +=
                    share * (((double *)source[i].packed)[j] - ((double *)target[i].packed)[j]);
    }
}

static void score(nn__descent *d)
{
    const double ema = TUNE(ema, 0);
    const int64_t n = d->member.n_blocks;
    if (ema > 0) {
        blend(d->member.blocks, d->average, n, fmin(1, 1 / (ema * (double)d->epoch + 1)));
        nn__copy_blocks(d->member.blocks, d->spare, n);
        nn__copy_blocks(d->average, d->member.blocks, n);
    }
    nn__backprop_refresh(&d->scorer);
    d->n_right = 0;
    d->scored_loss = nn__backprop_loss(&d->scorer, d->scored, &d->n_right);
    if (ema > 0)
        nn__copy_blocks(d->spare, d->member.blocks, n);
}

void nn__descent_advance(nn__descent *d, double share, bool scores)
{
    const int64_t n_rows = d->split.n_trained;
    if (d->n_rows_done == n_rows)
        return;
    while ((double)d->n_rows_done < share * (double)n_rows) {
        if (d->n_rows_done == 0 && d->options->shuffle)
            nn__shuffle(&d->random, d->split.rows, n_rows);
        take_step(d);
    }
    if (d->n_rows_done == n_rows && scores && d->scored.count > 0)
        score(d);
}

void nn__descent_next_epoch(nn__descent *d)
{
    d->epoch++;
    d->noise = fmin(
        fmax(d->scored.count > 0 ? d->scored_loss / (double)d->scored.count / d->first_loss : 0.3,
             0.01),
        1);
    d->n_rows_done = 0;
    d->loss = 0;
}
