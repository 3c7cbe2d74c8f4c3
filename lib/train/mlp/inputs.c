#include "train/mlp/inputs.h"

enum { TILE_ROWS = 64 };

static int64_t count_learnt_tables(const nn__tables *tables)
{
    int64_t count = 0;
    NN__FOR_EACH_TABLE (table, tables)
        count += table->width > 0;
    return count;
}

static void locate_cells(const nn__predictor *predictor, const nn_matrix *x, nn__rows rows,
                         const nn__cells *cells)
{
    const nn__tables *tables = &predictor->encoder.tables;
    int64_t n_knots = 0;
    NN__FOR_EACH_TABLE (table, tables)
        n_knots = nn__max(n_knots, nn__has_curves(table) ? table->n_keys : 0);

    int64_t place = tables->n_shared;
    NN__FOR_EACH_TABLE (table, tables) {
        for (int64_t i = rows.first; table->width > 0 && i < rows.first + rows.count; i++) {
            /* All the curves of a member have their value for NaN in the same row. */
            const double position = nn__locate(table, nn__cell_at(x, i, table->column));
            nn__put(predictor->kernels, cells->values, i * cells->stride + place,
                    nn__has_curves(table) && position >= (double)table->n_keys ? (double)n_knots
                                                                               : position);
        }
        place += table->width > 0;
    }
}

nn_status nn__cells_create(nn__arena *arena, const nn__predictor *predictor,
                           const nn__dataset *data, nn__cells *cells)
{
    const nn__kernels *kernels = predictor->kernels;
    const nn__tables *tables = &predictor->encoder.tables;
    *cells = (nn__cells){.stride = tables->n_shared + count_learnt_tables(tables)};
    if (tables->n_learnt == 0)
        return NN_OK;
    const int64_t bytes = (data->x.rows * cells->stride + kernels->panel) * kernels->size;
    cells->values = nn__prefer_huge_pages(NN__NEW(arena, char, bytes), bytes);
    const nn__encoder shared = nn__shared_encoder(arena, &predictor->encoder);
    nn__reader reader = nn__reader_create(arena, &data->x, kernels, &shared,
                                          nn__min(TILE_ROWS, data->x.rows), NN__DENSE_TILES);
    NN__TRY(arena->status);

    for (int64_t first = 0; first < data->x.rows; first += TILE_ROWS) {
        const nn__rows rows = {NULL, first, nn__min(TILE_ROWS, data->x.rows - first)};
        nn__read(&reader, rows);
        nn__copy_tile(kernels, &reader.tile, tables->n_shared, kernels,
                      nn__at(kernels, cells->values, first * cells->stride), cells->stride);
        locate_cells(predictor, &data->x, rows, cells);
    }
    return NN_OK;
}

nn_status nn__inputs_create(nn__arena *arena, const nn__tables *tables, const nn__member *member,
                            const nn__layer *gradients, nn__cells cells, const nn__tile *tile,
                            nn__inputs *inputs)
{
    const nn__kernels *kernels = member->blocks->kernels;
    const nn__layer *learnt = member->blocks + member->n_layers;
    const nn__layer *steps = &learnt[NN__CURVES_BLOCK];
    const int64_t n_tables = count_learnt_tables(tables);
    nn__learnt_table *each = NN__NEW(arena, nn__learnt_table, n_tables);
    gradients += member->n_layers;
    *inputs = (nn__inputs){member, .kernel = {tables->n_shared, member->blocks->n_inputs, n_tables,
                                              each, learnt[NN__GAINS_BLOCK].packed,
                                              gradients[NN__GAINS_BLOCK].packed, cells.values,
                                              .cell_stride = cells.stride}};
    inputs->kernel.before_gains = nn__allocate(arena, tile->rows, tile->stride, kernels->size);
    inputs->kernel.positions =
        nn__allocate(arena, tile->rows, nn__round_up(n_tables, kernels->panel), kernels->size);
    inputs->curves = nn__layer_create(arena, kernels, steps->n_inputs + 1, steps->n_units);
    inputs->curve_gradient = nn__layer_create(arena, kernels, steps->n_inputs + 1, steps->n_units);
    NN__TRY(arena->status);

    int64_t col = 0;
    int64_t block = NN__LEVELS_BLOCK;
    NN__FOR_EACH_TABLE (table, tables) {
        if (nn__has_curves(table)) {
            const int64_t offset = nn__packed_offset(&inputs->curves, 0, col);
            *each++ = (nn__learnt_table){table->width, true,
                                         nn__at(kernels, inputs->curves.packed, offset),
                                         nn__at(kernels, inputs->curve_gradient.packed, offset)};
            col += table->width;
        } else if (nn__has_learnt_levels(table)) {
            *each++ = (nn__learnt_table){table->width, false, learnt[block].packed,
                                         gradients[block].packed};
            block++;
        }
    }
    nn__inputs_refresh(inputs);
    return NN_OK;
}

void nn__inputs_refresh(const nn__inputs *inputs)
{
    const nn__member *member = inputs->member;
    const nn__curves curves = nn__curves_of(member);
    nn__training_for(inputs->curves.kernels->type)
        ->sum_steps(&curves, member->blocks[member->n_layers + NN__CURVES_BLOCK].packed,
                    inputs->curves.packed);
}

void nn__inputs_finish_gradient(const nn__inputs *inputs, const nn__layer *gradients)
{
    const nn__curves curves = nn__curves_of(inputs->member);
    nn__training_for(inputs->curves.kernels->type)
        ->step_gradient(&curves, inputs->curve_gradient.packed,
                        gradients[inputs->member->n_layers + NN__CURVES_BLOCK].packed);
}
