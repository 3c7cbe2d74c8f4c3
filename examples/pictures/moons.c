/* The two moons, which no line separates: a perceptron beside ELMs of more and more hidden units.
 * Writes moons.svg. */
#include "check.h"
#include "svg.h"

enum { N_SIZES = 9, N_SEEDS = 10 };

static nn_model *fit_elm(const points *train, int n_hidden, int seed)
{
    nn_model *elm = NULL;
    check(nn_model_create(NN_ELM, &elm));
    check(nn_set_int(elm, "hidden", n_hidden));
    check(nn_set_int(elm, "seed", seed));
    fit(elm, train);
    return elm;
}

static void draw_sizes(FILE *svg, const points *train, const points *test, double baseline)
{
    const panel p = {svg, 52, 242, 724, 120, 0, N_SIZES - 1, 0.7, 1};
    double elm_curve[N_SIZES] = {0};
    double perceptron_curve[N_SIZES];
    for (int i = 0; i < N_SIZES; i++) {
        for (int seed = 0; seed < N_SEEDS; seed++) {
            nn_model *elm = fit_elm(train, 1 << i, seed);
            elm_curve[i] += accuracy(elm, test) / N_SEEDS;
            nn_model_destroy(elm);
        }
        perceptron_curve[i] = baseline;
        svg_tick(&p, i, 1 << i);
    }
    printf("ELM, %d units, mean: %.1f%%\n", 1 << (N_SIZES - 1), 100 * elm_curve[N_SIZES - 1]);
    svg_heading(&p, "Test accuracy against the number of hidden units", "mean of 10 seeds");
    svg_percent_axis(&p, 3);
    svg_curve(&p, perceptron_curve, N_SIZES, GREY, "Perceptron");
    svg_curve(&p, elm_curve, N_SIZES, GREEN, "ELM");
}

int main(void)
{
    const points train = make_moons(240, 0.16, 1);
    const points test = make_moons(2000, 0.16, 2);
    FILE *svg = svg_open("moons.svg", 880, 392, "A perceptron and ELMs on the two moons");
    panel p = {svg, 10, 30, 203, 160, -1.9, 1.9, -1.25, 1.25};

    nn_model *perceptron = NULL;
    check(nn_model_create(NN_PERCEPTRON, &perceptron));
    fit(perceptron, &train);
    svg_classifier(&p, "Perceptron", perceptron, &train, &test);

    for (int n_hidden = 4; n_hidden <= 64; n_hidden *= 4) {
        char title[32];
        snprintf(title, sizeof title, "ELM, %d units", n_hidden);
        nn_model *elm = fit_elm(&train, n_hidden, 0);
        p.left += 219;
        svg_classifier(&p, title, elm, &train, &test);
        nn_model_destroy(elm);
    }

    draw_sizes(svg, &train, &test, accuracy(perceptron, &test));
    nn_model_destroy(perceptron);
    svg_close(svg);
    return EXIT_SUCCESS;
}
