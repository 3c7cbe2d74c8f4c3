#include "runtime/output.h"

#include "base/limits.h"

#include <float.h>

nn__output_stage nn__output_create(nn__arena *arena, int64_t task, nn__labels labels,
                                   int64_t n_outputs)
{
    nn__output_stage stage = {task, nn__labels_copy(arena, labels), .calibration = {1, 0}};
    if (task == NN__REGRESS) {
        stage.targets.center = NN__NEW(arena, double, n_outputs);
        stage.targets.scale = NN__NEW(arena, double, n_outputs);
    }
    for (int64_t j = 0; stage.targets.scale && j < n_outputs; j++)
        stage.targets.scale[j] = 1;
    return stage;
}

nn__output_stage nn__output_copy(nn__arena *arena, const nn__output_stage *stage, int64_t n_outputs)
{
    nn__output_stage copy = *stage;
    copy.labels = nn__labels_copy(arena, stage->labels);
    copy.targets.center = nn__duplicate(arena, stage->targets.center, n_outputs, sizeof(double));
    copy.targets.scale = nn__duplicate(arena, stage->targets.scale, n_outputs, sizeof(double));
    copy.intervals.variances =
        nn__duplicate(arena, stage->intervals.variances, n_outputs, sizeof(double));
    if (stage->intervals.state == NN__INTERVALS_READY)
        copy.intervals.factor = nn__factor_copy(arena, &stage->intervals.factor);
    return copy;
}

void nn__output_archive(nn__archive *archive, nn__arena *arena, nn__output_stage *stage,
                        int64_t n_outputs)
{
    nn__labels *labels = &stage->labels;
    nn__archive_expect(archive, n_outputs <= NN__MAX_OUTPUTS, "number of outputs");
    nn__archive_integer(archive, &stage->task, 0, NN__N_TASKS - 1, "task");
    nn__archive_reals(archive, stage->calibration, 2, 0, "calibration");
    if (stage->task == NN__REGRESS) {
        nn__archive_new_reals(archive, arena, &stage->targets.center, n_outputs, -DBL_MAX,
                              "target center");
        nn__archive_new_reals(archive, arena, &stage->targets.scale, n_outputs, DBL_TRUE_MIN,
                              "target scale");
    } else if (stage->task == NN__CLASSIFY) {
        nn__archive_integer(archive, &labels->count, 0, NN__MAX_OUTPUTS, "number of labels");
        nn__archive_expect(archive, nn__scores_for(labels->count) == n_outputs, "number of labels");
        nn__archive_new_integers(archive, arena, &labels->values, labels->count, "labels");
        for (int64_t k = 1; k < labels->count && nn__archive_ok(archive); k++)
            nn__archive_expect(archive, labels->values[k - 1] < labels->values[k],
                               "order of labels");
    }
}
