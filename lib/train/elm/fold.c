/* The exact route's pass. Each thread folds its own rows into a factor of its own, from the hidden
 * layer to the triangle without leaving its cache, and the factors are stacked at the end. */
#include "train/elm/absorb.h"
#include "train/elm/design.h"

typedef struct part {
    nn__factor rows;
    nn__grid block;
    double weight;
} part;

typedef struct folding {
    nn__design design;
    part *parts; /* the first has the model's own factor */
    int64_t n_parts;
    nn__factor *damped; /* if set, it takes the rows too */
    nn__rows round;
    double keep; /* what the round leaves of the weight of the rows before it */
} folding;

/* Column 0 holds the roots of the weights. */
static double weight_of(nn__grid rows)
{
    double weight = 0;
    for (int64_t i = 0; i < rows.rows; i++)
        weight += nn__grid_row(rows, i)[0] * nn__grid_row(rows, i)[0];
    return weight;
}

static void fold_part(void *context, int64_t task, int worker)
{
    const folding *f = context;
    part self = f->parts[task];
    const int64_t end = f->round.first + nn__part_start(f->round.count, task + 1, f->n_parts);
    double keep = f->keep;

    for (int64_t first = f->round.first + nn__part_start(f->round.count, task, f->n_parts);
         first < end; first += NN__FOLD_ROWS) {
        self.block.rows = nn__min(NN__FOLD_ROWS, end - first);
        for (int64_t i = 0; i < self.block.rows; i += f->design.tile_rows) {
            const nn__rows rows = {NULL, first + i,
                                   nn__min(f->design.tile_rows, self.block.rows - i)};
            nn__design_tile(&f->design, worker, rows, nn__grid_row(self.block, i),
                            self.block.stride);
        }
        self.weight = keep * self.weight + weight_of(self.block);
        nn__factor_add_rows(&self.rows, f->damped, keep, self.block);
        keep = 1; /* the rows of a round come with their ages */
    }
    f->parts[task] = self;
}

static nn_status fold_in_parts(nn__job *job, nn__elm_state *elm, folding *f, int64_t *n_done)
{
    const nn__dataset *data = f->design.data;
    const int64_t round_rows = f->n_parts * nn__elm_rows_between_reports(&f->design, NN__FOLD_ROWS);
    const bool was_stopped = job->is_stopped;
    for (bool goes_on = true; goes_on;) {
        /* The last round takes what is left over, so that every part has rows in each. */
        const int64_t n_left = data->x.rows - *n_done;
        f->round =
            (nn__rows){NULL, *n_done, n_left < round_rows + f->n_parts ? n_left : round_rows};
        *n_done += f->round.count;
        f->design.end_row = *n_done;
        f->keep = nn__design_fading(&f->design, f->round.first);
        nn__team_run(f->design.team, f->n_parts, fold_part, f);

        elm->rows = f->parts[0].rows;
        elm->weight = 0;
        for (int64_t k = 0; k < f->n_parts; k++)
            elm->weight += f->parts[k].weight;
        for (int64_t t = 0; elm->unseen_error && t < nn__factor_targets(&elm->rows); t++)
            elm->unseen_error[t] *= f->keep;
        elm->damped_ridge *= f->damped ? f->keep : 0;
        NN__TRY(nn__elm_report_rows(job, data, was_stopped, *n_done, &goes_on));
    }
    return NN_OK;
}

static nn_status fold_many_rows(nn__job *job, nn__elm_state *elm, folding *f, int64_t *n_done)
{
    nn__arena *arena = &job->scratch;
    const int64_t n = f->design.n_unknowns;
    const int64_t n_rows = f->design.data->x.rows;
    const int64_t block_rows = nn__min(n_rows, NN__FOLD_ROWS) * (f->damped ? 2 : 1);

    /* Stacking a factor costs as much as folding a row for every third unknown. */
    f->n_parts = f->damped ? 1 : nn__clamp(n_rows / n, 1, nn__elm_most_parts(&f->design));
    f->parts = NN__NEW(arena, part, f->n_parts);
    for (int64_t k = 0; f->parts && k < f->n_parts; k++) {
        f->parts[k] = (part){elm->rows, nn__design_grid(arena, &f->design, block_rows), 0};
        if (k > 0)
            f->parts[k].rows = nn__factor_create(arena, n, nn__factor_targets(&elm->rows));
    }
    const nn__grid workspace =
        f->n_parts > 1 ? nn__factor_workspace(arena, &elm->rows) : (nn__grid){0};
    NN__TRY(arena->status);

    f->parts[0].weight = elm->weight;
    NN__TRY(fold_in_parts(job, elm, f, n_done));
    for (int64_t k = 1; k < f->n_parts; k++)
        nn__factor_add_factor(&elm->rows, workspace, &f->parts[k].rows);
    return NN_OK;
}

/* The first rows, if they are fewer than the unknowns: their short factor has a cheap SVD. */
static nn_status fold_few_rows(nn__job *job, nn__elm_state *elm, const nn__design *design,
                               int64_t *n_done)
{
    const nn__grid rows = nn__design_grid(&job->scratch, design, design->data->x.rows);
    NN__TRY(job->scratch.status);
    nn__design_rows(design, (nn__rows){NULL, 0, rows.rows}, rows);
    *n_done = rows.rows;
    elm->weight = weight_of(rows);
    elm->damped_ridge = 0;
    return nn__factor_from_few_rows(&job->scratch, &elm->rows, rows);
}

nn_status nn__elm_fold_rows(nn__job *job, nn__fitted *fitted, const nn__dataset *data,
                            bool keeps_damped, int64_t *n_done)
{
    const nn__block *mark = job->scratch.newest;
    nn__elm_state *elm = &fitted->state.elm;
    folding f = {.damped = keeps_damped ? &elm->damped : NULL};
    NN__TRY(nn__design_create(job, &fitted->network, data, nn__kernels_for(NN_F64), data->x.rows,
                              &f.design));

    *n_done = 0;
    const bool are_few = elm->rows.height == 0 && data->x.rows < f.design.n_unknowns;
    NN__TRY(are_few && !nn__is_in_place(job, fitted) ? fold_few_rows(job, elm, &f.design, n_done)
                                                     : fold_many_rows(job, elm, &f, n_done));
    nn__arena_rewind(&job->scratch, mark);
    return NN_OK;
}
