/* A soft sensor: it estimates each reading before the laboratory reports it, and then learns it.
 * It forgets old readings to follow drift, and restarts from its last checkpoint.
 *
 *     soft_sensor CHECKPOINT STEPS */
#include <shallownn/nn.h>

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { N_INPUTS = 2, CHECKPOINT_STEPS = 1000, FOULING_STEP = 3000 };

static void check(nn_status status)
{
    if (status != NN_OK) {
        fprintf(stderr, "soft_sensor: %s\n", nn_last_error());
        exit(EXIT_FAILURE);
    }
}

/* Stands in for the plant. Its yield has noise of deviation 0.5, and drops by 15 when it fouls. */
static double read_plant(int64_t step, double inputs[N_INPUTS])
{
    const double t = (double)step;
    const double temperature = inputs[0] = 350 + 20 * sin(t / 7);
    const double pressure = inputs[1] = 2e5 + 3e4 * sin(t / 3.1);
    const double noise = 0.4 * (sin(t * t) + sin(sqrt(2) * t * t) + sin(sqrt(3) * t * t));
    const double fouling = step >= FOULING_STEP ? 15 : 0;
    return 60 + 10 * tanh((temperature - 350) / 10) * pressure / 2e5 - fouling + noise;
}

/* Only a missing checkpoint means a fresh start: a damaged one must not be overwritten. */
static nn_model *resume(const char *checkpoint)
{
    nn_model *model = NULL;
    const nn_status status = nn_model_load(checkpoint, &model);
    if (status != NN_ERROR_IO || errno != ENOENT) {
        check(status);
        return model;
    }
    check(nn_model_create(NN_ELM, &model));
    check(nn_set_text(model, "task", "regress"));
    check(nn_set_int(model, "hidden", 30));
    check(nn_set_real(model, "forgetting", 0.995)); /* a memory of about 200 readings */
    check(nn_set_int(model, "warmup_rows", 500));
    return model;
}

int main(int argc, char **argv)
{
    const int64_t n_steps = argc == 3 ? strtoll(argv[2], NULL, 10) : 0;
    if (n_steps <= 0) {
        fprintf(stderr, "usage: soft_sensor CHECKPOINT STEPS\n");
        return EXIT_FAILURE;
    }
    nn_model *model = resume(argv[1]);
    int64_t step = 0;
    check(nn_get_int(model, "rows_seen", &step));
    printf("starting at step %lld\n", (long long)step);

    double squared_error = 0;
    double n_covered = 0;
    double n_estimates = 0;
    while (step < n_steps) {
        double inputs[N_INPUTS];
        const double yield = read_plant(step, inputs);
        const nn_matrix x = nn_matrix_f64(inputs, 1, N_INPUTS);
        const nn_matrix y = nn_matrix_f64(&yield, 1, 1);

        if (step > 0) {
            double estimate = 0;
            double bounds[2];
            const nn_output lower = nn_output_f64(&bounds[0], 1, 1);
            const nn_output upper = nn_output_f64(&bounds[1], 1, 1);
            check(nn_predict_row_f64(model, inputs, N_INPUTS, NULL, &estimate, 1));
            check(nn_predict_interval(model, &x, 0.95, &lower, &upper));
            squared_error += (estimate - yield) * (estimate - yield);
            n_covered += bounds[0] <= yield && yield <= bounds[1];
            n_estimates++;
        }
        check(nn_partial_fit(model, &x, &y, NULL));

        if (++step % CHECKPOINT_STEPS == 0) {
            check(nn_model_save(model, argv[1]));
            printf("step %lld: RMSE %.3f, 95%% intervals covered %.1f%%\n", (long long)step,
                   sqrt(squared_error / n_estimates), 100 * n_covered / n_estimates);
            squared_error = n_covered = n_estimates = 0;
        }
    }
    nn_model_destroy(model);
    return EXIT_SUCCESS;
}
