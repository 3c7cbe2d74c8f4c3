/* Forward selection: a Cholesky factorisation of the Gram matrix, whose next pivot is always the
 * unit that takes most off the squared error. */
#include "train/elm/select.h"

#include "train/elm/pass.h"

/* A ridge of this share of a unit's own square. Less would let nearly equal units explain noise. */
static const double damping = 1e-5;

typedef struct selection {
    nn__grid gram;   /* the upper triangle, and then the targets */
    nn__grid factor; /* a row for each pivot, with the same columns */
    nn__grid sides;  /* for each unit, its products with what is left of the targets */
    double *squares; /* for each unit, its square beyond the pivots, or -1 for a pivot */
} selection;

static void add_pivot(selection *s, int64_t pivot)
{
    const int64_t n = s->gram.rows;
    double *row = nn__grid_row(s->factor, s->factor.rows);
    for (int64_t j = 0; j < s->gram.cols; j++)
        row[j] = nn__grid_row(s->gram, nn__min(j, pivot))[nn__max(j, pivot)];
    for (int64_t k = 0; k < s->factor.rows; k++) {
        const double *earlier = nn__grid_row(s->factor, k);
        const double share = earlier[pivot];
        for (int64_t j = 0; j < s->gram.cols; j++)
            row[j] -= share * earlier[j];
    }
    const double scale = s->squares[pivot] > 0 ? 1 / sqrt(s->squares[pivot]) : 0;
    for (int64_t j = 0; j < s->gram.cols; j++)
        row[j] *= scale;
    s->factor.rows++;
    s->squares[pivot] = -1;
    for (int64_t j = 0; j < n; j++) {
        s->squares[j] = s->squares[j] < 0 ? -1 : fmax(s->squares[j] - row[j] * row[j], 0);
        for (int64_t t = 0; t < s->sides.cols; t++)
            nn__grid_row(s->sides, j)[t] -= row[j] * row[n + t];
    }
}

static int64_t best_unit(const selection *s)
{
    int64_t best = -1;
    double most = 0;
    for (int64_t j = 0; j < s->gram.rows; j++) {
        const double gain =
            s->squares[j] > 0
                ? nn__sum_of_squares(nn__grid_row(s->sides, j), s->sides.cols) / s->squares[j]
                : 0;
        if (s->squares[j] >= 0 && (best < 0 || gain > most)) {
            best = j;
            most = gain;
        }
    }
    return best;
}

nn_status nn__select_units(nn__job *job, const nn__fitted *fitted, const nn__study *study,
                           int64_t count, nn__units *kept)
{
    NN__SCRATCH scratch = {0};
    const nn__layer *layer = fitted->predictor.layers;
    const int64_t n = nn__n_unknowns(fitted);
    const int64_t n_targets = nn__n_outputs(&fitted->predictor);
    nn__trial trial;
    nn__trial_open(fitted, &trial);
    trial.elm.gram = nn__gram_in(nn__factor_create(&scratch, n, n_targets));
    selection s = {trial.elm.gram.sums,
                   nn__grid_create(&scratch, 1 + layer->n_linear + count, n + n_targets),
                   nn__grid_create(&scratch, n, n_targets), NN__NEW(&scratch, double, n)};
    const nn__units all = nn__units_of(&scratch, layer);
    NN__TRY(scratch.status);
    const nn__dataset rows = nn__study_rows(study, nn__min(2 * count, n));
    int64_t n_done = 0;
    NN__TRY(nn__elm_sum_gram(job, &trial.fitted, &rows,
                             nn__is_weighted(&rows) ? NN__GRAM_FLOAT64 : NN__GRAM_FLOAT32, 0,
                             &n_done));

    for (int64_t j = 0; j < n; j++) {
        s.squares[j] = nn__grid_row(s.gram, j)[j] * (1 + damping);
        memcpy(nn__grid_row(s.sides, j), nn__grid_row(s.gram, j) + n, n_targets * sizeof(double));
    }
    s.factor.rows = 0;
    add_pivot(&s, 0);
    for (int64_t j = n - layer->n_linear; j < n; j++)
        add_pivot(&s, j);
    for (int64_t k = 0; k < count; k++)
        add_pivot(&s, best_unit(&s));

    *kept = nn__units_create(&job->scratch, count + all.n_linear, all.inputs.starts[all.count]);
    NN__TRY(job->scratch.status);
    for (int64_t j = 0; j < all.count; j++)
        if (s.squares[1 + j] < 0)
            nn__units_add_copy(kept, &all, j, 1);
    return NN_OK;
}
