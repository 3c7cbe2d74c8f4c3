/* XOR three ways: given sign units, given tanh units, and an ELM. Each hidden layer moves the
 * points to where a line separates them. Writes xor.svg. */
#include "check.h"
#include "svg.h"

#include <math.h>

enum { N_POINTS = 160, ELM_UNITS = 16 };

static void set_layer(nn_model *model, int layer, int n_units, const double *weights,
                      const double *biases)
{
    const nn_matrix weight_view = nn_matrix_f64(weights, 2, n_units);
    const nn_matrix bias_view = nn_matrix_f64(biases, 1, n_units);
    check(nn_set_layer(model, layer, &weight_view, &bias_view));
}

/* Both hidden units are positive near the diagonal, and only one is on either side of it. */
static nn_model *given_network(const char *activation, double weight, double bias)
{
    nn_model *model = NULL;
    check(nn_model_create(NN_MLP, &model));
    check(nn_set_text(model, "activation", activation));
    set_layer(model, 0, 2, (double[]){-1, 1, 1, -1}, (double[]){0.5, 0.5});
    set_layer(model, 1, 1, (double[]){weight, weight}, &bias);
    return model;
}

/* A score is u + v + bias, where u and v are the weighted sums of each half of the hidden units.
 * The plane of u and v thus shows a hidden space of any size with its true dividing line. */
static void draw_hidden_space(panel p, const nn_model *model, const points *data)
{
    double hidden[N_POINTS * ELM_UNITS] = {0};
    double weights[ELM_UNITS] = {0};
    double bias = 0;
    int64_t n_hidden = 0;
    check(nn_get_int(model, "n_hidden", &n_hidden));
    const nn_matrix x = nn_matrix_f64(data->xy[0], N_POINTS, 2);
    const nn_output hidden_out = nn_output_f64(hidden, N_POINTS, n_hidden);
    const nn_output weights_out = nn_output_f64(weights, n_hidden, 1);
    const nn_output bias_out = nn_output_f64(&bias, 1, 1);
    check(nn_transform(model, &x, &hidden_out));
    check(nn_get_layer(model, 1, &weights_out, &bias_out));

    points moved = *data;
    double reach = 0;
    for (int i = 0; i < N_POINTS; i++) {
        double *uv = moved.xy[i];
        uv[0] = uv[1] = 0;
        for (int j = 0; j < n_hidden; j++)
            uv[j >= n_hidden / 2] += weights[j] * hidden[i * n_hidden + j];
        reach = fmax(reach, fmax(fabs(uv[0]), fabs(uv[1])));
    }
    p.x_max = p.y_max = 1.3 * reach;
    p.x_min = p.y_min = -1.3 * reach;

    nn_model *line = NULL;
    check(nn_model_create(NN_PERCEPTRON, &line));
    set_layer(line, 0, 1, (double[]){1, 1}, &bias);
    svg_classifier(&p, "Its hidden space", line, &moved, &moved);
    nn_model_destroy(line);
}

int main(void)
{
    const points data = make_xor(N_POINTS, 1);
    nn_model *elm = NULL;
    check(nn_model_create(NN_ELM, &elm));
    check(nn_set_int(elm, "hidden", ELM_UNITS));
    check(nn_set_text(elm, "init", "normal"));
    check(nn_set_real(elm, "ridge", 0.1));
    fit(elm, &data);

    const char *titles[] = {"Given sign units", "Given tanh units", "ELM, 16 units"};
    nn_model *models[] = {given_network("sign", -1, 0.5), given_network("tanh", -0.9, 0.75), elm};
    FILE *svg = svg_open("xor.svg", 712, 522, "XOR three ways");
    for (int i = 0; i < 3; i++) {
        panel p = {svg, 10 + 236 * i, 30, 220, 220, -0.4, 1.4, -0.4, 1.4};
        svg_classifier(&p, titles[i], models[i], &data, &data);
        p.top += 262;
        draw_hidden_space(p, models[i], &data);
        nn_model_destroy(models[i]);
    }
    svg_close(svg);
    return EXIT_SUCCESS;
}
