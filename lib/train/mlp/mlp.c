/* The MLP's learner: how its state is made, grown, copied and stored. */
#include "train/classes.h"
#include "train/layers.h"
#include "train/mlp/epochs.h"
#include "train/mlp/recipe.h"

static nn__mlp *state_of(const nn__fitted *fitted)
{
    return fitted->learner->state;
}

static int64_t count_moments(const nn__predictor *predictor)
{
    return predictor->encoder.tables.n_members * nn__count_blocks(predictor);
}

static nn__needs needs(const nn__job *job, const nn__dataset *data, int32_t precision)
{
    (void)precision;
    const bool is_automatic = nn__mlp_is_automatic(job);
    return (nn__needs){.prefers_float32 = is_automatic && job->options->scale != NN__SCALE_NONE,
                       .dense_units = job->options->hidden.units[0],
                       .encoding = {.centers = true,
                                    .scales = true,
                                    .holds = true,
                                    .clips = true,
                                    .is_plain = !is_automatic,
                                    .compacts = true,
                                    .n_members = is_automatic ? nn__mlp_members(job, data) : 0},
                       .warmup = job->options->scale != NN__SCALE_NONE || is_automatic};
}

static nn__layer shape_of_offsets(const nn__predictor *predictor)
{
    return (nn__layer){predictor->kernels, .n_inputs = predictor->encoder.tables.n_members,
                       .n_units = nn__n_outputs(predictor), .n_groups = 1};
}

/* They outlive a new start, since they are part of the members. */
static nn_status add_offsets(nn__fitted *fitted)
{
    const nn__layer shape = shape_of_offsets(&fitted->predictor);
    if (shape.n_inputs > 1 && !state_of(fitted)->offsets)
        state_of(fitted)->offsets = nn__layers_like(&fitted->arena, &shape, 1);
    return fitted->arena.status;
}

static nn_status start(const nn__job *job, nn__fitted *fitted)
{
    nn__arena *arena = &fitted->arena;
    const nn__predictor *predictor = &fitted->predictor;
    NN__SCRATCH scratch = {0};
    const nn__layer *shapes = nn__block_shapes(&scratch, predictor);
    NN__TRY(scratch.status);
    nn__mlp *state = state_of(fitted);
    *state = (nn__mlp){0, job->options->optimizer,
                       nn__layers_like(arena, shapes, count_moments(predictor)),
                       .offsets = state->offsets};
    if (state->optimizer == NN__ADAM)
        state->second_moments = nn__layers_like(arena, shapes, count_moments(predictor));
    return add_offsets(fitted);
}

static nn_status create_layers(nn__job *job, nn__fitted *fitted, const nn__dataset *data)
{
    const int64_t n_members = fitted->predictor.encoder.tables.n_members;
    if (job->options->members > n_members)
        return nn__fail(
            NN_ERROR_OPTION,
            "members = %lld needs hidden = auto: named or given layers are one plain network",
            LLD(job->options->members));
    const nn__sizes hidden = nn__mlp_hidden_sizes(job);
    NN__TRY(nn__create_layers(job, fitted, &hidden, nn__dataset_outputs(data)));
    NN__TRY(add_offsets(fitted));

    NN__SCRATCH scratch = {0};
    nn__member *members = NN__NEW(&scratch, nn__member, n_members);
    NN__TRY(scratch.status);
    for (int64_t m = 0; m < n_members; m++) {
        NN__TRY(nn__member_open(&scratch, fitted, m, &members[m]));
        nn__member_draw(&fitted->predictor, &members[m], &fitted->learner->random);
    }
    NN__TRY(nn__members_close(&scratch, members, fitted));
    return nn__adopt_given_layers(job, fitted);
}

static nn_status update(nn__job *job, nn__fitted *fitted, const nn__dataset *data)
{
    if (state_of(fitted)->optimizer != job->options->optimizer)
        NN__TRY(start(job, fitted));
    fitted->report.rows_seen += data->x.rows;
    return nn__mlp_run_epochs(job, fitted, data);
}

static nn_status add_classes(nn__fitted *fitted, const nn__output_source *sources)
{
    const nn__predictor *predictor = &fitted->predictor;
    const nn__mlp *state = state_of(fitted);
    const int64_t n_outputs = nn__n_outputs(predictor);
    for (int64_t i = predictor->n_layers - 1; i < count_moments(predictor);
         i += nn__count_blocks(predictor)) {
        nn__remap_outputs(&fitted->arena, &state->first_moments[i], sources, n_outputs, false);
        if (state->optimizer == NN__ADAM)
            nn__remap_outputs(&fitted->arena, &state->second_moments[i], sources, n_outputs, true);
    }
    if (predictor->encoder.tables.n_members > 1)
        nn__remap_outputs(&fitted->arena, state->offsets, sources, n_outputs, false);
    return fitted->arena.status;
}

/* Moments follow their blocks: new shared values come before the learnt ones, and new levels last.
 * The gains are folded in after each call, so their moments can start anew. */
static void grow_moments(nn__arena *arena, const nn__layer *shapes, int64_t count, int64_t n_blocks,
                         int64_t at, nn__layer *moments)
{
    for (int64_t i = 0; moments && i < count; i++) {
        nn__layer *block = &moments[i];
        if (block->n_units != shapes[i].n_units)
            *block = nn__layer_create(arena, block->kernels, shapes[i].n_inputs, shapes[i].n_units);
        nn__layer_insert_inputs(arena, block, i % n_blocks == 0 ? at : block->n_inputs,
                                shapes[i].n_inputs - block->n_inputs);
    }
}

static nn_status add_inputs(nn__fitted *fitted, int64_t count)
{
    const nn__predictor *predictor = &fitted->predictor;
    const int64_t at = predictor->encoder.tables.n_shared - count;
    nn__layer_insert_inputs(&fitted->arena, predictor->layers, at, count);
    NN__SCRATCH scratch = {0};
    const nn__layer *shapes = nn__block_shapes(&scratch, predictor);
    NN__TRY(scratch.status);
    grow_moments(&fitted->arena, shapes, count_moments(predictor), nn__count_blocks(predictor), at,
                 state_of(fitted)->first_moments);
    grow_moments(&fitted->arena, shapes, count_moments(predictor), nn__count_blocks(predictor), at,
                 state_of(fitted)->second_moments);
    return fitted->arena.status;
}

static void copy_state(nn__fitted *copy)
{
    nn__mlp *state = state_of(copy);
    state->first_moments =
        nn__layers_copy(&copy->arena, state->first_moments, count_moments(&copy->predictor));
    state->second_moments =
        nn__layers_copy(&copy->arena, state->second_moments, count_moments(&copy->predictor));
    state->offsets = nn__layers_copy(&copy->arena, state->offsets, 1);
}

static void archive_state(nn__archive *archive, nn__fitted *fitted)
{
    const nn__predictor *predictor = &fitted->predictor;
    const nn__layer offsets = shape_of_offsets(predictor);
    nn__mlp *state = state_of(fitted);
    const nn__layer *shapes =
        archive->is_reading ? nn__block_shapes(&fitted->arena, predictor) : NULL;
    if (!nn__archive_allocated(archive, &fitted->arena))
        return;
    nn__archive_integer(archive, &state->n_steps, 0, NN__MAX_COUNT, "number of steps");
    nn__archive_integer(archive, &state->optimizer, 0, NN__SGD, "optimizer");
    nn__archive_like(archive, &fitted->arena, shapes, count_moments(predictor),
                     &state->first_moments);
    if (state->optimizer == NN__ADAM)
        nn__archive_like(archive, &fitted->arena, shapes, count_moments(predictor),
                         &state->second_moments);
    if (offsets.n_inputs > 1)
        nn__archive_like(archive, &fitted->arena, &offsets, 1, &state->offsets);
}

const nn__learner_type nn__mlp_learner = {.state_size = sizeof(nn__mlp),
                                          .resumes = true,
                                          .learns_tables = true,
                                          .takes_validation = true,
                                          .needs = needs,
                                          .create_layers = create_layers,
                                          .start = start,
                                          .fit = nn__mlp_run_epochs,
                                          .update = update,
                                          .add_classes = add_classes,
                                          .add_inputs = add_inputs,
                                          .copy = copy_state,
                                          .archive = archive_state};
