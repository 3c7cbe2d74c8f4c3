/* The perceptron's rule ends on separable classes. On overlapping ones it never settles, and its
 * last weights are a matter of luck, but their average is good. Writes perceptron.svg. */
#include "check.h"
#include "svg.h"

enum { MAX_EPOCHS = 30 };

static nn_model *fit_perceptron(const points *train, int average)
{
    nn_model *model = NULL;
    check(nn_model_create(NN_PERCEPTRON, &model));
    check(nn_set_int(model, "epochs", MAX_EPOCHS));
    check(nn_set_int(model, "patience", 0));
    check(nn_set_int(model, "average", average));
    fit(model, train);
    return model;
}

static void draw_learning(const panel *p, const nn_model *model, const char *colour,
                          const char *name)
{
    double curve[MAX_EPOCHS] = {0};
    const nn_output out = nn_output_f64(curve, MAX_EPOCHS, 1);
    int64_t n_epochs = 0;
    check(nn_get_array(model, "accuracy_curve", &out, &n_epochs));
    printf("%s, epochs: %d\n", name, (int)n_epochs);
    svg_curve(p, curve, (int)n_epochs, colour, name);
}

int main(void)
{
    const points separable = make_clouds(300, 5.5, 7);
    const points overlapping = make_clouds(300, 1.6, 4);
    nn_model *ended = fit_perceptron(&separable, 0);
    nn_model *unsettled = fit_perceptron(&overlapping, 0);
    nn_model *averaged = fit_perceptron(&overlapping, 1);

    FILE *svg = svg_open("perceptron.svg", 880, 452, "The perceptron on two kinds of data");
    panel p = {svg, 10, 30, 276, 220, -5.6, 5.6, -4.5, 4.5};
    svg_classifier(&p, "Separable", ended, &separable, &separable);
    p.left += 292;
    svg_classifier(&p, "Overlapping, last weights", unsettled, &overlapping, &overlapping);
    p.left += 292;
    svg_classifier(&p, "Overlapping, averaged", averaged, &overlapping, &overlapping);

    p = (panel){svg, 52, 308, 716, 114, 0, MAX_EPOCHS - 1, 0.6, 1};
    svg_heading(&p, "Share of rows that were right during each epoch", "");
    svg_percent_axis(&p, 2);
    svg_tick(&p, 0, 1);
    for (int epoch = 5; epoch <= MAX_EPOCHS; epoch += 5)
        svg_tick(&p, epoch - 1, epoch);
    draw_learning(&p, ended, GREEN, "Separable");
    draw_learning(&p, unsettled, GREY, "Overlapping");
    svg_close(svg);

    nn_model_destroy(ended);
    nn_model_destroy(unsettled);
    nn_model_destroy(averaged);
    return EXIT_SUCCESS;
}
