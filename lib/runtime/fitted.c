#include "runtime/fitted.h"

#include <math.h>

nn_status nn__fitted_create(nn__fitted **fitted)
{
    nn__arena arena = {0};
    *fitted = NN__NEW(&arena, nn__fitted, 1);
    NN__TRY(arena.status);
    **fitted = (nn__fitted){.arena = arena, .report = {.validation_error = NAN, .rank = -1}};
    return NN_OK;
}

void nn__fitted_destroy(nn__fitted *fitted)
{
    if (fitted) {
        nn__arena arena = fitted->arena;
        nn__arena_free(&arena);
    }
}

static nn__report copy_report(nn__arena *arena, nn__report report, int64_t n_outputs)
{
    report.ridge_ratios = nn__duplicate(arena, report.ridge_ratios, n_outputs, sizeof(double));
    report.losses = nn__duplicate(arena, report.losses, report.n_epochs, sizeof(double));
    report.validation_losses =
        nn__duplicate(arena, report.validation_losses, report.n_epochs, sizeof(double));
    report.validation_scores =
        nn__duplicate(arena, report.validation_scores, report.n_epochs, sizeof(double));
    report.updates = nn__duplicate(arena, report.updates, report.n_epochs, sizeof(double));
    return report;
}

nn_status nn__fitted_copy(const nn__fitted *source, nn__fitted **fitted)
{
    NN__TRY(nn__fitted_create(fitted));
    nn__fitted *copy = *fitted;
    copy->predictor = nn__predictor_copy(&copy->arena, &source->predictor);
    copy->report = copy_report(&copy->arena, source->report, nn__n_outputs(&source->predictor));
    return copy->arena.status;
}
