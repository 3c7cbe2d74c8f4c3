/* The report, the training state, and a young stream's rows. */
#include "data/view.h"
#include "io/sections.h"

#include <float.h>

static const int64_t largest_count = INT64_C(1) << 60;

/* Stores whether something is there, and returns that. */
static bool archive_presence(nn__archive *archive, const void *pointer, bool is_allowed,
                             const char *what)
{
    int64_t is_present = pointer != NULL;
    nn__archive_integer(archive, &is_present, 0, is_allowed, what);
    return is_present && nn__archive_ok(archive);
}

/* A loss may have overflowed, so curves are not checked. */
static void archive_curve(nn__archive *archive, nn__fitted *fitted, double **curve)
{
    const int64_t length = fitted->report.n_epochs;
    if (!archive_presence(archive, *curve, length > 0, "curve"))
        return;
    if (archive->is_reading && nn__archive_has(archive, 1, length, sizeof(double), "curve"))
        *curve = NN__NEW(&fitted->arena, double, length);
    if (nn__archive_allocated(archive, &fitted->arena))
        nn__archive_bytes(archive, *curve, length * (int64_t)sizeof(double));
}

void nn__archive_report(nn__archive *archive, int32_t kind, nn__fitted *fitted)
{
    nn__report *report = &fitted->report;
    if (!nn__archive_expect(archive, nn__archive_open(archive, "RPRT", true), "report"))
        return;
    nn__archive_integer(archive, &report->rows_seen, 0, largest_count, "number of rows");
    nn__archive_integer(archive, &report->solver, 0, kind == NN_ELM ? NN__N_SOLVERS - 1 : 0,
                        "solver");
    nn__archive_integer(archive, &report->rank, -1, NN__MAX_ELM_UNITS + 1, "rank");
    nn__archive_bytes(archive, &report->validation_error, sizeof(double));
    nn__archive_reals(archive, &report->weight_decay, 1, 0, "weight decay");
    nn__archive_integer(archive, &report->n_epochs, 0, kind == NN_ELM ? 0 : INT32_MAX, "epochs");
    archive_curve(archive, fitted, &report->losses);
    archive_curve(archive, fitted, &report->validation_losses);
    archive_curve(archive, fitted, &report->updates);
    nn__archive_expect(archive, report->losses || report->n_epochs == 0, "curve");
    nn__archive_close(archive);
}

/* Layers in the shapes of the network's. */
static void archive_companions(nn__archive *archive, nn__fitted *fitted, nn__layer **layers)
{
    const nn__network *network = &fitted->network;
    if (archive->is_reading)
        *layers =
            nn__duplicate(&fitted->arena, network->layers, network->n_layers, sizeof **layers);
    for (int64_t i = 0; i < network->n_layers && nn__archive_allocated(archive, &fitted->arena);
         i++)
        nn__archive_weights(archive, &fitted->arena, &(*layers)[i]);
}

static void archive_factor(nn__archive *archive, nn__fitted *fitted, nn__factor *factor)
{
    const int64_t n = fitted->network.layers[0].n_units + 1;
    const int64_t n_targets = nn__n_outputs(&fitted->network);
    int64_t height = factor->height;
    nn__archive_integer(archive, &height, fitted->report.rows_seen > 0, n, "height of a factor");
    if (archive->is_reading &&
        nn__archive_has(archive, height, n / 2 + n_targets, sizeof(double), "factor")) {
        *factor = nn__factor_create(&fitted->arena, n, n_targets);
        factor->height = height;
    }
    if (!nn__archive_allocated(archive, &fitted->arena))
        return;
    for (int64_t i = 0; i < height; i++)
        nn__archive_reals(archive, nn__grid_row(factor->grid, i) + i, n + n_targets - i, -DBL_MAX,
                          "factor");
    nn__archive_reals(archive, factor->residuals, n_targets, 0, "residual");
}

static void archive_elm(nn__archive *archive, nn__fitted *fitted)
{
    nn__elm_state *elm = &fitted->state.elm;
    const bool has_rows = fitted->report.rows_seen > 0;
    const bool is_regressor = fitted->network.task == NN__REGRESS;
    nn__archive_reals(archive, &elm->ridge, 1, 0, "ridge");
    nn__archive_reals(archive, &elm->damped_ridge, 1, 0, "ridge");
    nn__archive_reals(archive, &elm->gram_noise, 1, 0, "noise");
    nn__archive_reals(archive, &elm->weight, 1, 0, "weight");
    nn__archive_integer(archive, &elm->rows_at_choice, 0, fitted->report.rows_seen,
                        "number of rows");
    nn__archive_flag(archive, &elm->is_solve_due, "state of the solve");
    if (archive_presence(archive, elm->rows.grid.values, true, "factor"))
        archive_factor(archive, fitted, &elm->rows);
    if (elm->damped_ridge > 0)
        archive_factor(archive, fitted, &elm->damped);

    const bool has_factor = elm->rows.grid.values || elm->damped_ridge > 0;
    if (is_regressor && has_factor)
        nn__archive_new_reals(archive, &fitted->arena, &elm->unseen_error,
                              nn__n_outputs(&fitted->network), 0, "error");
    nn__archive_expect(
        archive, elm->rows.grid.values || (!elm->is_solve_due && elm->gram_noise == 0), "state");
    nn__archive_expect(
        archive, has_rows || !has_factor || (elm->is_solve_due && elm->gram_noise == 0), "state");
}

void nn__archive_state(nn__archive *archive, int32_t kind, nn__fitted *fitted)
{
    nn__state *state = &fitted->state;
    const nn__network *network = &fitted->network;
    if (!nn__archive_expect(archive, nn__archive_open(archive, "STAT", true), "state"))
        return;
    nn__archive_bytes(archive, &state->random.state, sizeof state->random.state);
    nn__archive_integer(archive, &state->n_steps, 0, largest_count, "number of steps");
    nn__archive_integer(archive, &state->optimizer, 0, kind == NN_MLP ? NN__SGD : 0, "optimizer");
    nn__archive_reals(archive, state->link_information, 3, -DBL_MAX, "calibration");
    if (archive_presence(archive, state->watch, true, "state of constant columns"))
        nn__archive_new_reals(archive, &fitted->arena, &state->watch,
                              2 * network->scaler.n_features, 0, "sum");

    if (kind == NN_ELM) {
        archive_elm(archive, fitted);
    } else if (archive_presence(archive, state->first, true, "moments")) {
        archive_companions(archive, fitted, &state->first);
        if (state->optimizer != NN__SGD)
            archive_companions(archive, fitted, &state->second);
    }
    const bool is_empty = state->elm.is_solve_due && fitted->report.rows_seen == 0;
    nn__archive_expect(archive,
                       network->task != NN__CLASSIFY || network->labels.count > 0 || is_empty,
                       "number of labels");
    nn__archive_close(archive);
}

/* Held rows must be ones that nn_partial_fit would have taken. */
static void check_held(nn__archive *archive, const nn__network *network, const nn__held *held)
{
    nn__arena arena = {0};
    nn__dataset data;
    nn_status status = nn__held_open(held, &arena, network->scaler.n_features, network->task,
                                     network->labels, &data);
    if (status == NN_OK)
        status = nn__check_values("x", &data.x, NN__MAX_MAGNITUDE, network->scaler.scaling.fills);
    if (nn__archive_allocated(archive, &arena))
        nn__archive_expect(archive,
                           status == NN_OK && data.labels.count == network->labels.count &&
                               data.n_weighted_rows == held->n_rows,
                           "held rows");
    nn__arena_free(&arena);
}

void nn__archive_held(nn__archive *archive, const nn__fitted *fitted, nn__held *held)
{
    if (!nn__archive_open(archive, "HELD", held->n_rows > 0))
        return;
    /* An ELM that has seen no rows would start afresh, on rows of any shape, beside these. */
    nn__archive_expect(archive, fitted->report.rows_seen > 0, "held rows");
    const nn__network *network = &fitted->network;
    const int64_t n_targets = network->task == NN__CLASSIFY ? 1 : nn__n_outputs(network);
    int64_t n_rows = held->n_rows;
    int64_t n_values = nn__held_values(held);
    nn__archive_integer(archive, &n_rows, 1, 1 << 20, "number of held rows");
    nn__archive_integer(archive, &n_values, 0, largest_count, "number of held values");
    if (archive->is_reading && nn__archive_has(archive, n_rows, n_targets + 2, 8, "held rows") &&
        nn__archive_has(archive, n_values, 2, 8, "held rows"))
        archive->status = nn__held_reserve(held, n_targets, n_rows, n_values);

    nn__archive_integer(archive, &held->n_rows_at_refit, 1, n_rows, "number of held rows");
    if (!nn__archive_ok(archive))
        return;
    nn__archive_bytes(archive, held->row_starts, 8 * (n_rows + 1));
    nn__archive_bytes(archive, held->columns, 8 * n_values);
    nn__archive_bytes(archive, held->values, 8 * n_values);
    nn__archive_bytes(archive, held->targets, 8 * n_rows * n_targets);
    nn__archive_bytes(archive, held->weights, 8 * n_rows);
    if (archive->is_reading &&
        nn__archive_expect(archive,
                           held->row_starts[0] == 0 && held->row_starts[n_rows] == n_values,
                           "held rows")) {
        held->n_rows = n_rows;
        check_held(archive, network, held);
    }
    nn__archive_close(archive);
}
