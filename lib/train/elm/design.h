/* Rows of an ELM's least-squares problem: sqrt(weight) [1, h, y]. They are made a tile at a time,
 * and never held whole. */
#pragma once

#include "train/job.h"

typedef struct nn__design_worker nn__design_worker;

typedef struct nn__design {
    const nn__predictor *predictor;
    const nn__dataset *data;
    const nn__kernels *kernels; /* the rows' precision: float64 if they are weighted */
    int64_t n_unknowns, n_cols;
    int64_t tile_rows;
    double forgetting; /* a row's weight shrinks by this for each later row before `end_row` */
    int64_t end_row;
    int64_t *n_before; /* if some rows have no weight: how many before each row have one */
    double row_work;   /* about the multiply-adds that make a row and take it into a factor */
    int n_workers;     /* that the work is worth */
    nn__team *team;
    nn__design_worker *workers;
} nn__design;

/* `n_rows` is how many will be made in parallel. If they are worth threads, the design has
 * buffers for each of the team's workers. */
nn_status nn__design_create(nn__job *job, const nn__predictor *predictor, const nn__dataset *data,
                            const nn__kernels *kernels, int64_t n_rows, nn__design *design);

/* What forgetting leaves of a weight after the rows from `first`. Weightless ones do not count. */
double nn__design_fading(const nn__design *design, int64_t first);

/* The least stride of a tile: the hidden layer writes whole panels. */
int64_t nn__design_stride(const nn__design *design);

/* Makes up to tile_rows rows. `worker` is one of the team's. */
void nn__design_tile(const nn__design *design, int worker, nn__rows rows, void *tile,
                     int64_t stride);

/* A grid for rows in float64. */
nn__grid nn__design_grid(nn__arena *arena, const nn__design *design, int64_t n_rows);

/* Makes any number of rows, in parallel. */
void nn__design_rows(const nn__design *design, nn__rows rows, nn__grid grid);
