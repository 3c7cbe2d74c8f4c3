/* Times LightGBM's fastest call for one row.
 *
 *     lightgbm SECONDS predict_row ROWS COLS X Y MODEL SCORES
 *
 * The file SCORES gets the float64 raw scores of every row. */
#include "timing.h"

#include <string.h>

/* From LightGBM's c_api.h, which its wheel lacks. */
enum { C_API_DTYPE_FLOAT32 = 0, C_API_PREDICT_RAW_SCORE = 1 };
const char *LGBM_GetLastError(void);
int LGBM_BoosterCreateFromModelfile(const char *path, int *n_iterations, void **booster);
int LGBM_BoosterGetNumClasses(void *booster, int *n_scores);
int LGBM_BoosterPredictForMatSingleRowFastInit(void *booster, int predict_type, int start_iteration,
                                               int n_iterations, int data_type, int32_t cols,
                                               const char *parameters, void **config);
int LGBM_BoosterPredictForMatSingleRowFast(void *config, const void *row, int64_t *n_scores,
                                           double *scores);
int LGBM_FastConfigFree(void *config);
int LGBM_BoosterFree(void *booster);

typedef struct bench {
    table data;
    void *config;
    int n_scores; /* of a row */
    double *scores;
} bench;

static void check(int status)
{
    if (status != 0)
        die(LGBM_GetLastError());
}

static int64_t score_rows(bench *b, int64_t rows)
{
    for (int64_t i = 0, written; i < rows; i++)
        check(LGBM_BoosterPredictForMatSingleRowFast(b->config, b->data.x + i * b->data.cols,
                                                     &written, b->scores + i * b->n_scores));
    return rows;
}

static int64_t predict_row(void *state)
{
    bench *b = state;
    return score_rows(b, b->data.rows < SINGLE_ROWS ? b->data.rows : SINGLE_ROWS);
}

int main(int argc, char **argv)
{
    if (argc != 9 || strcmp(argv[2], "predict_row") != 0)
        die("usage: lightgbm SECONDS predict_row ROWS COLS X Y MODEL SCORES");
    bench b = {.data = read_table(argv[3], argv[4], argv[5], argv[6])};
    void *booster;
    int n_iterations;
    check(LGBM_BoosterCreateFromModelfile(argv[7], &n_iterations, &booster));
    check(LGBM_BoosterGetNumClasses(booster, &b.n_scores));
    check(LGBM_BoosterPredictForMatSingleRowFastInit(
        booster, C_API_PREDICT_RAW_SCORE, 0, n_iterations, C_API_DTYPE_FLOAT32,
        (int32_t)b.data.cols, "num_threads=1", &b.config));
    int64_t bytes = b.data.rows * b.n_scores * (int64_t)sizeof *b.scores;
    b.scores = allocate(bytes);

    time_call(predict_row, &b, argv[1]);

    score_rows(&b, b.data.rows);
    write_file(argv[8], b.scores, bytes);
    check(LGBM_FastConfigFree(b.config));
    check(LGBM_BoosterFree(booster));
    return 0;
}
