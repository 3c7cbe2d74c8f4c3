#include "model/fitted.h"

#include "model/options.h"

#include <math.h>

nn_status nn__fitted_create(nn__fitted **fitted)
{
    nn__arena arena = {0};
    *fitted = NN__NEW(&arena, nn__fitted, 1);
    NN__TRY(arena.status);
    **fitted = (nn__fitted){
        .arena = arena, .network.link = {1, 0}, .report = {.validation_error = NAN, .rank = -1}};
    return NN_OK;
}

void nn__fitted_destroy(nn__fitted *fitted)
{
    if (fitted) {
        nn__arena arena = fitted->arena;
        nn__arena_free(&arena);
    }
}

static nn__report copy_report(nn__arena *arena, nn__report report)
{
    report.losses = nn__duplicate(arena, report.losses, report.n_epochs, sizeof(double));
    report.validation_losses =
        nn__duplicate(arena, report.validation_losses, report.n_epochs, sizeof(double));
    report.updates = nn__duplicate(arena, report.updates, report.n_epochs, sizeof(double));
    return report;
}

static nn__state copy_state(nn__arena *arena, nn__state state, const nn__network *network)
{
    state.first = nn__layers_copy(arena, state.first, network->n_layers);
    state.second = nn__layers_copy(arena, state.second, network->n_layers);
    state.watch = nn__duplicate(arena, state.watch, 2 * network->scaler.n_features, sizeof(double));
    state.elm.rows = nn__factor_copy(arena, &state.elm.rows);
    state.elm.damped = nn__factor_copy(arena, &state.elm.damped);
    state.elm.unseen_error =
        nn__duplicate(arena, state.elm.unseen_error, nn__n_outputs(network), sizeof(double));
    return state;
}

static nn__state serving_state(const nn__fitted *source)
{
    const nn__elm_state *elm = &source->state.elm;
    nn__state state = {.elm = {.ridge = elm->ridge}};
    if (source->network.task == NN__REGRESS) {
        state.elm.weight = elm->weight;
        state.elm.unseen_error = elm->unseen_error;
        state.elm.damped_ridge = elm->damped_ridge;
        if (elm->damped_ridge > 0)
            state.elm.damped = elm->damped;
        else
            state.elm.rows = elm->rows;
    }
    return state;
}

/* An ELM with no rows has no classes either, and its ridge stays put so that it can be merged. */
static void forget_rows(nn__fitted *fitted, double ridge)
{
    nn__network *network = &fitted->network;
    const int64_t n_units = network->layers[0].n_units;
    const int64_t n_outputs = network->task == NN__CLASSIFY ? 1 : nn__n_outputs(network);
    network->labels.count = 0;
    *nn__output_layer(network) =
        nn__layer_create(&fitted->arena, network->kernels, n_units, n_outputs);
    fitted->state.elm = (nn__elm_state){.ridge = ridge, .is_solve_due = true};
    fitted->state.elm.rows = nn__factor_create(&fitted->arena, n_units + 1, n_outputs);
    if (network->task == NN__REGRESS)
        fitted->state.elm.unseen_error = NN__NEW(&fitted->arena, double, n_outputs);
}

nn_status nn__fitted_copy(const nn__fitted *source, int32_t parts, nn__fitted **fitted)
{
    NN__TRY(nn__fitted_create(fitted));
    nn__fitted *copy = *fitted;
    nn__arena *arena = &copy->arena;
    copy->network = nn__network_copy(arena, &source->network);
    copy->is_scaled = source->is_scaled;
    copy->is_sparse = source->is_sparse;
    NN__TRY(arena->status);

    if (parts == NN_CLONE_EMPTY) {
        forget_rows(copy, source->state.elm.ridge);
        copy->report.solver = NN__SOLVER_SVD;
    } else {
        copy->report = copy_report(arena, source->report);
        copy->state = copy_state(
            arena, parts == NN_CLONE_ALL ? source->state : serving_state(source), &source->network);
    }
    return arena->status;
}

double nn__elm_damp(const nn__fitted *fitted, double ridge, nn__grid workspace, nn__factor *damped)
{
    const nn__elm_state *elm = &fitted->state.elm;
    ridge = fmax(ridge, fmax(1e-30 * elm->weight, 1e-250));
    nn__factor_damp(damped, workspace, &elm->rows, ridge, nn__first_damped(fitted));
    return ridge;
}
