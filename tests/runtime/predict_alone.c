/* Links with the predictor's objects and nothing else: no learner, no training kernel and no BLAS.
 * Its arguments are golden files, without their ending, whose first recorded scores it must give.
 */
#include <shallownn/nn.h>

#include "fuzz/sample.h"

#include <limits.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

enum { N_ROWS = 4, FIRST_ROW = 1000 };

static bool gives_recorded_scores(const nn_model *model, FILE *record)
{
    const sample rows = sample_for(model, shape_of(model, NN_F64), FIRST_ROW, N_ROWS);
    const nn_output scores = output_of(N_ROWS, integer_or(model, "n_outputs", 1));
    bool agrees = nn_predict_scores(model, &rows.x, &scores) == NN_OK;
    for (int64_t i = 0; agrees && i < scores.rows * scores.cols; i++) {
        char word[64];
        agrees = fscanf(record, "%63s", word) == 1 &&
                 fabs(((double *)scores.values)[i] - strtod(word, NULL)) < 1e-4;
    }
    free(scores.values);
    sample_free(rows);
    return agrees;
}

int main(int argc, char **argv)
{
    int n_failed = 0;
    for (int i = 1; i < argc; i++) {
        char path[PATH_MAX];
        nn_model *model = NULL;
        (void)snprintf(path, sizeof path, "%s.snn", argv[i]);
        const nn_status status = nn_model_load(path, &model);
        (void)snprintf(path, sizeof path, "%s.txt", argv[i]);
        FILE *record = fopen(path, "r");
        if (status != NN_OK || !record || !gives_recorded_scores(model, record)) {
            printf("%s differs: %s\n", argv[i], nn_last_error());
            n_failed++;
        }
        if (record)
            (void)fclose(record);
        nn_model_destroy(model);
    }
    printf("%d passed, %d failed\n", argc - 1 - n_failed, n_failed);
    return argc == 1 || n_failed > 0;
}
