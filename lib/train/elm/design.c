#include "train/elm/design.h"

#include "train/elm/study.h"

#include <math.h>

struct nn__design_worker {
    nn__reader reader;
    nn__workspace workspace;
    double *weights;
};

nn_status nn__design_create(nn__job *job, const nn__predictor *predictor, const nn__dataset *data,
                            const nn__kernels *kernels, int64_t n_rows, nn__design *design)
{
    nn__arena *arena = &job->scratch;
    const int64_t n_unknowns = predictor->layers[0].n_units + 1;
    const int64_t tile_rows = nn__min(nn__tile_rows(predictor), data->x.rows);
    const double n_units = (double)predictor->layers[0].n_units;
    const double row_work = nn__predictor_work(predictor, data->row_values) +
                            n_units * (n_units / 2 + (double)nn__n_outputs(predictor));
    const int n_workers = nn__job_workers(job, row_work * (double)n_rows);
    *design = (nn__design){.predictor = predictor,
                           .data = data,
                           .kernels = kernels,
                           .n_unknowns = n_unknowns,
                           .n_cols = n_unknowns + nn__n_outputs(predictor),
                           .tile_rows = tile_rows,
                           .forgetting = data->role == NN__FIT ? 1 : job->options->forgetting,
                           .end_row = data->x.rows,
                           .row_work = row_work,
                           .n_workers = n_workers,
                           .team = n_workers > 1 ? job->team : NULL};

    if (design->forgetting != 1 && data->n_weighted_rows < data->x.rows)
        design->n_before = NN__NEW(arena, int64_t, data->x.rows + 1);
    for (int64_t i = 0; design->n_before && i < data->x.rows; i++)
        design->n_before[i + 1] = design->n_before[i] + (nn__row_weight(data, i) > 0);

    /* Any of the team's workers may take a task. */
    const int n_buffers = nn__team_size(design->team);
    design->workers = NN__NEW(arena, nn__design_worker, n_buffers);
    for (int i = 0; design->workers && i < n_buffers; i++) {
        nn__design_worker *buffers = &design->workers[i];
        buffers->reader = nn__reader_create(arena, &data->x, predictor->kernels,
                                            &predictor->encoder, tile_rows, data->tiles);
        if (kernels != predictor->kernels || predictor->layers->kind == NN__SPARSE_LAYER)
            buffers->workspace = nn__workspace_create(arena, predictor, tile_rows, data->tiles);
        buffers->weights = NN__NEW(arena, double, tile_rows);
    }
    return arena->status;
}

double nn__design_fading(const nn__design *design, int64_t first)
{
    const int64_t *n_before = design->n_before;
    const int64_t age =
        n_before ? n_before[design->end_row] - n_before[first] : design->end_row - first;
    if (age == 0 || design->forgetting == 1)
        return 1;
    return age == 1 ? design->forgetting : pow(design->forgetting, (double)age);
}

int64_t nn__design_stride(const nn__design *design)
{
    const int64_t panel = design->kernels->panel;
    return nn__stride(design->kernels,
                      nn__max(design->n_cols, 1 + nn__round_up(design->n_unknowns - 1, panel)));
}

static void weigh(const nn__design *design, nn__rows rows, double *weights, nn__grid tile)
{
    nn__read_classes(design->data, rows, NULL, weights);
    for (int64_t i = 0; i < rows.count; i++) {
        const double weight = weights[i] * nn__design_fading(design, nn__row(rows, i) + 1);
        const double root = weight > 1e-200 ? sqrt(weight) : 0; /* no denormal squares */
        for (int64_t j = 0; root != 1 && j < tile.cols; j++)
            nn__grid_row(tile, i)[j] *= root;
    }
}

/* Overwrites the columns from `first` for the rows that have a row of `values`. */
static void put_out_of_fold(const nn__out_of_fold *known, nn__grid values, nn__rows rows,
                            const nn__kernels *kernels, void *first, int64_t stride)
{
    for (int64_t i = 0; values.rows > 0 && i < rows.count; i++) {
        const int64_t place = nn__place_in_study(known, nn__row(rows, i));
        for (int64_t j = 0; place < values.rows && j < values.cols; j++)
            nn__put(kernels, first, i * stride + j, nn__grid_row(values, place)[j]);
    }
}

void nn__design_tile(const nn__design *design, int worker, nn__rows rows, void *tile,
                     int64_t stride)
{
    const nn__predictor *predictor = design->predictor;
    const nn__kernels *kernels = design->kernels;
    nn__design_worker self = design->workers[worker];
    const nn__out_of_fold *known = design->data->out_of_fold;

    nn__read(&self.reader, rows);
    if (known && known->effects.rows > 0)
        put_out_of_fold(
            known, known->effects, rows, predictor->kernels,
            nn__at(predictor->kernels, self.reader.tile.values, predictor->encoder.tables.n_shared),
            self.reader.tile.stride);
    if (kernels == predictor->kernels) {
        nn__layer_apply(predictor->layers, &self.reader.tile, self.workspace.scratch,
                        nn__at(kernels, tile, 1), stride);
    } else {
        const nn__tile hidden = nn__forward(predictor, 1, &self.reader.tile, &self.workspace);
        nn__copy_tile(predictor->kernels, &hidden, design->n_unknowns - 1, kernels,
                      nn__at(kernels, tile, 1), stride);
    }
    if (known)
        put_out_of_fold(known, known->scores, rows, kernels,
                        nn__at(kernels, tile, design->n_unknowns - known->scores.cols), stride);
    for (int64_t i = 0; i < rows.count; i++)
        nn__put(kernels, tile, i * stride, 1);
    nn__read_targets(design->data, rows, predictor->output.targets, kernels,
                     nn__at(kernels, tile, design->n_unknowns), stride);
    if (nn__is_weighted(design->data) || design->forgetting != 1)
        weigh(design, rows, self.weights, (nn__grid){tile, rows.count, design->n_cols, stride});
}

nn__grid nn__design_grid(nn__arena *arena, const nn__design *design, int64_t n_rows)
{
    nn__grid grid = nn__grid_create(arena, n_rows, nn__design_stride(design));
    grid.cols = design->n_cols;
    return grid;
}

typedef struct filling {
    const nn__design *design;
    nn__rows rows;
    nn__grid grid;
} filling;

static void fill_tile(void *context, int64_t task, int worker)
{
    const filling *f = context;
    const int64_t first = task * f->design->tile_rows;
    const nn__rows rows = {f->rows.index, f->rows.first + first,
                           nn__min(f->design->tile_rows, f->rows.count - first)};
    nn__design_tile(f->design, worker, rows, nn__grid_row(f->grid, first), f->grid.stride);
}

void nn__design_rows(const nn__design *design, nn__rows rows, nn__grid grid)
{
    nn__team_run(design->team, nn__ceil_div(rows.count, design->tile_rows), fill_tile,
                 &(filling){design, rows, grid});
}
