/* Chooses the weight decay by cross-validation. The candidates of a fold train side by side, each
 * on one thread. */
#include "train/mlp/recipe.h"

#include <math.h>
#include <string.h>

/* With fewer rows, held-out ones say nothing. With more, for each weight of the network and in
 * all, the recipe's light decay is right. */
enum { FEWEST_ROWS = 40, ROWS_FOR_A_WEIGHT = 3, MOST_ROWS = 5000 };

/* A fold holds out a fifth of the rows. Folds are added until this many rows have been held out. */
enum { MOST_FOLDS = 5, ENOUGH_HELD_OUT = 300 };

/* Each candidate's decay, times the rows. */
enum { N_CANDIDATES = 4 };
static const double lightest = 0.2;
static const double ratio = 5;

typedef struct candidate {
    nn__fitted *fitted;
    nn__descent descent;
    double loss;
} candidate;

typedef struct search {
    nn__job *job;
    const nn__fitted *untrained;
    const nn__dataset *data;
    nn__recipe recipe;
    int64_t *order, n_rows, n_folds;
    candidate candidates[N_CANDIDATES];
} search;

static void run_epoch(void *context, int64_t task, int worker)
{
    (void)worker;
    nn__descent descent = ((candidate *)context)[task].descent;
    nn__descent_begin_epoch(&descent);
    nn__descent_advance(&descent, descent.n_rows);
    ((candidate *)context)[task].descent = descent;
}

static nn_status run_fold(search *s, int64_t fold)
{
    nn__job *job = s->job;
    const int64_t first = nn__part_start(s->n_rows, fold, MOST_FOLDS);
    const nn__rows held = {s->order, first,
                           nn__part_start(s->n_rows, fold + 1, MOST_FOLDS) - first};
    const int64_t n_kept = s->n_rows - held.count;

    for (int k = 0; k < N_CANDIDATES; k++) {
        candidate *c = &s->candidates[k];
        int64_t *kept = nn__duplicate(&job->scratch, s->order, s->n_rows, sizeof *kept);
        NN__TRY(job->scratch.status);
        memmove(kept + first, kept + first + held.count, (n_kept - first) * sizeof *kept);
        s->recipe.weight_decay = lightest * pow(ratio, k) / (double)n_kept;
        NN__TRY(nn__fitted_copy(s->untrained, &c->fitted));
        NN__TRY(nn__add_learner(job->model, s->untrained->learner->random, c->fitted));
        NN__TRY(nn__mlp_learner.start(job, c->fitted));
        NN__TRY(nn__descent_create(job, c->fitted, s->data, s->recipe, kept, n_kept, true,
                                   &c->descent));
    }
    for (int64_t epoch = 1; epoch <= s->recipe.epochs && !job->is_stopped; epoch++) {
        nn__team_run(job->team, N_CANDIDATES, run_epoch, s->candidates);
        const double folds_done = (double)fold + (double)epoch / (double)s->recipe.epochs;
        NN__TRY(nn__report_progress(job, s->data, folds_done / (double)(s->n_folds + 1),
                                    &(nn__report){0}));
    }
    for (int k = 0; k < N_CANDIDATES; k++)
        s->candidates[k].loss += nn__backprop_loss(&s->candidates[k].descent.backprop, held);
    return NN_OK;
}

/* The exponent of `ratio` at the foot of a parabola through the least loss and its neighbours. */
static double best_exponent(const candidate *c)
{
    int best = 0;
    for (int k = 1; k < N_CANDIDATES; k++)
        best = c[k].loss < c[best].loss ? k : best;
    if (best == 0 || best == N_CANDIDATES - 1)
        return best;
    const double below = c[best - 1].loss - c[best].loss;
    const double above = c[best + 1].loss - c[best].loss;
    return isfinite(below + above) ? best + (below - above) / (2 * (below + above)) : best;
}

nn_status nn__search_weight_decay(nn__job *job, const nn__fitted *fitted, const nn__dataset *data,
                                  const int64_t *order, int64_t n_rows, nn__recipe *recipe)
{
    int64_t n_weights = 0;
    for (int64_t i = 0; i < fitted->predictor.n_layers; i++)
        n_weights +=
            (fitted->predictor.layers[i].n_inputs + 1) * fitted->predictor.layers[i].n_units;
    if (n_rows < FEWEST_ROWS || n_rows > nn__min(ROWS_FOR_A_WEIGHT * n_weights, MOST_ROWS))
        return NN_OK;

    search s = {job,
                fitted,
                data,
                *recipe,
                nn__duplicate(&job->scratch, order, n_rows, sizeof *order),
                .n_rows = n_rows};
    NN__TRY(job->scratch.status);
    nn__shuffle(&(nn__random){job->options->seed}, s.order, n_rows);
    s.n_folds = nn__min(nn__ceil_div((int64_t)ENOUGH_HELD_OUT * MOST_FOLDS, n_rows), MOST_FOLDS);

    for (int64_t fold = 0; fold < s.n_folds && !job->is_stopped; fold++) {
        const nn__block *mark = job->scratch.newest;
        const nn_status status = run_fold(&s, fold);
        nn__arena_rewind(&job->scratch, mark);
        for (int k = 0; k < N_CANDIDATES; k++) {
            nn__fitted_destroy(s.candidates[k].fitted);
            s.candidates[k].fitted = NULL;
        }
        NN__TRY(status);
    }
    job->fraction_past = job->fraction;
    recipe->weight_decay = lightest * pow(ratio, best_exponent(s.candidates)) / (double)n_rows;
    return NN_OK;
}
