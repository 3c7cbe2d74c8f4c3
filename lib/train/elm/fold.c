#include "train/elm/absorb.h"
#include "train/elm/design.h"

#include <string.h>

enum { BLOCK_ROWS = 4096 };

nn_status nn__elm_fold_rows(nn__job *job, nn__fitted *fitted, const nn__dataset *data,
                            bool keeps_damped, int64_t *n_done)
{
    nn__arena *arena = &job->scratch;
    const nn__block *mark = arena->newest;
    nn__elm_state *elm = &fitted->state.elm;
    const int64_t block_rows = nn__min(data->x.rows, BLOCK_ROWS);
    const int n_workers =
        nn__job_workers(job, nn__design_work(&fitted->network, data, data->x.rows));

    nn__design design;
    NN__TRY(nn__design_create(job, &fitted->network, data, nn__kernels_for(NN_F64), n_workers,
                              &design));
    nn__grid block = nn__design_grid(arena, &design, block_rows);
    nn__grid copy = nn__design_grid(arena, &design, keeps_damped ? block_rows : 0);
    const nn__folder folder = nn__folder_create(arena, &elm->rows, block_rows);
    NN__TRY(arena->status);

    *n_done = 0;
    for (bool goes_on = true; goes_on;) {
        block.rows = copy.rows = nn__min(block_rows, data->x.rows - *n_done);
        design.newest_row = *n_done + block.rows - 1;
        nn__design_rows(&design, (nn__rows){NULL, *n_done, block.rows}, block);

        const double keep =
            block.rows > 1 ? pow(design.forgetting, (double)block.rows) : design.forgetting;
        elm->weight *= keep;
        for (int64_t i = 0; i < block.rows; i++)
            elm->weight += nn__grid_row(block, i)[0] * nn__grid_row(block, i)[0];
        for (int64_t t = 0; elm->unseen_error && t < nn__factor_targets(&elm->rows); t++)
            elm->unseen_error[t] *= keep;
        elm->damped_ridge *= keeps_damped ? keep : 0;
        if (keeps_damped) {
            memcpy(copy.values, block.values, block.rows * block.stride * sizeof(double));
            nn__factor_add_rows(&elm->damped, &folder, keep, copy);
        }
        nn__factor_add_rows(&elm->rows, &folder, keep, block);

        *n_done += block.rows;
        NN__TRY(nn__elm_report_rows(job, data, *n_done, &goes_on));
        goes_on |= elm->weight == 0 && *n_done < data->x.rows;
    }
    nn__arena_rewind(arena, mark);
    return NN_OK;
}
