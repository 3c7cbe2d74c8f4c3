/* The exact route's pass: each part folds its rows into a factor, and the factors are stacked. */
#include "train/elm/pass.h"

typedef struct part {
    _Alignas(NN__PANEL_BYTES) nn__factor rows; /* the first part has the model's own */
    nn__factor *damped;                        /* the first `n_damped` take the rows too */
    int64_t n_damped;
    nn__grid block;
    double weight;
} part;

/* Column 0 holds the roots of the weights. */
static double weight_of(nn__grid rows)
{
    double weight = 0;
    for (int64_t i = 0; i < rows.rows; i++)
        weight += nn__grid_row(rows, i)[0] * nn__grid_row(rows, i)[0];
    return weight;
}

static void fold_block(const nn__pass *pass, int64_t index, int worker, nn__rows rows, double keep)
{
    const nn__design *design = &pass->design;
    part *self = (part *)pass->parts + index;
    self->block.rows = rows.count;
    for (int64_t i = 0; i < rows.count; i += design->tile_rows)
        nn__design_tile(
            design, worker,
            (nn__rows){rows.index, rows.first + i, nn__min(design->tile_rows, rows.count - i)},
            nn__grid_row(self->block, i), self->block.stride);
    self->weight = keep * self->weight + weight_of(self->block);
    for (int64_t k = 1; k < self->n_damped; k++) {
        const nn__grid copy =
            nn__grid_part(self->block, rows.count, 0, rows.count, self->block.cols);
        memcpy(copy.values, self->block.values, copy.rows * copy.stride * sizeof(double));
        nn__factor_add_rows(&self->damped[k], NULL, keep, copy);
    }
    nn__factor_add_rows(&self->rows, self->n_damped > 0 ? self->damped : NULL, keep, self->block);
}

static nn_status fold_many_rows(nn__job *job, nn__elm *elm, bool into_damped, nn__pass *pass)
{
    nn__arena *arena = &job->scratch;
    const int64_t n = pass->design.n_unknowns;
    const int64_t n_rows = nn__rows_of(pass->design.data).count;
    const int64_t block_rows = nn__min(n_rows, NN__FOLD_ROWS) * (into_damped ? 2 : 1);

    /* Stacking a factor costs as much as folding a row for every third unknown. */
    pass->n_parts = into_damped ? 1 : nn__clamp(n_rows / n, 1, nn__most_parts(&pass->design));
    part *parts = pass->parts = NN__NEW(arena, part, pass->n_parts);
    NN__TRY(arena->status);
    for (int64_t k = 0; k < pass->n_parts; k++)
        parts[k] =
            (part){k == 0 ? elm->rows : nn__factor_create(arena, n, nn__factor_targets(&elm->rows)),
                   elm->damped, into_damped * elm->n_ridges,
                   nn__design_grid(arena, &pass->design, block_rows), k == 0 ? elm->weight : 0};
    const nn__grid workspace =
        pass->n_parts > 1 ? nn__factor_workspace(arena, &elm->rows) : (nn__grid){0};
    NN__TRY(arena->status);

    NN__TRY(nn__run_pass(job, pass));
    elm->rows = parts[0].rows;
    elm->weight = parts[0].weight;
    for (int64_t k = 1; k < pass->n_parts; k++) {
        nn__factor_add_factor(&elm->rows, workspace, &parts[k].rows);
        elm->weight += parts[k].weight;
    }
    for (int64_t t = 0; t < nn__factor_targets(&elm->rows); t++)
        elm->unseen_error[t] *= pass->keep;
    elm->damped_ridge *= pass->keep;
    elm->least_ridge *= pass->keep;
    return NN_OK;
}

/* The first rows, if they are fewer than the unknowns: their short factor has a cheap SVD. */
static nn_status fold_few_rows(nn__job *job, nn__elm *elm, nn__pass *pass)
{
    const nn__rows all = nn__rows_of(pass->design.data);
    const nn__grid rows = nn__design_grid(&job->scratch, &pass->design, all.count);
    NN__TRY(job->scratch.status);
    nn__design_rows(&pass->design, all, rows);
    pass->n_done = rows.rows;
    elm->weight = weight_of(rows);
    return nn__factor_from_few_rows(&job->scratch, &elm->rows, rows);
}

nn_status nn__elm_fold_rows(nn__job *job, nn__fitted *fitted, const nn__dataset *data,
                            bool into_damped, int64_t *n_done)
{
    const nn__block *mark = job->scratch.newest;
    nn__elm *elm = nn__elm_of(fitted);
    nn__pass pass = {.block_rows = NN__FOLD_ROWS, .take = fold_block};
    const int64_t n_rows = nn__rows_of(data).count;
    NN__TRY(nn__design_create(job, &fitted->predictor, data, nn__kernels_for(NN_F64), n_rows,
                              &pass.design));
    NN__TRY(elm->state == NN__ELM_EMPTY && n_rows < pass.design.n_unknowns
                ? fold_few_rows(job, elm, &pass)
                : fold_many_rows(job, elm, into_damped, &pass));
    *n_done = pass.n_done;
    nn__arena_rewind(&job->scratch, mark);
    return NN_OK;
}
