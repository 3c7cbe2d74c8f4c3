#include "report.h"

#include "classes.h"

#include <stdio.h>

void report_inputs(const table *t, const schema *s, char decimal_mark)
{
    printf("rows      %zu, with %s header and decimal %ss\n", t->n_rows, t->has_header ? "a" : "no",
           decimal_mark == '.' ? "point" : "comma");
    size_t n_texts = 0;
    for (size_t j = 0; j < s->n_inputs; j++)
        n_texts += s->inputs[j]->kind == TEXT;
    printf("inputs    %zu of numbers, %zu of text\n", s->n_inputs - n_texts, n_texts);
    for (size_t j = 0; j < s->n_inputs; j++)
        if (s->inputs[j]->kind == TEXT)
            printf("          \"%s\": %zu values\n", shown(s->inputs[j]->name),
                   s->inputs[j]->values.count);
}

static void print_share(int64_t part, int64_t whole)
{
    if (whole > 0)
        printf("%11.3f", (double)part / (double)whole);
    else
        printf("%11s", "-");
}

static void report_classes(const classes *c, const nn_matrix *truth, const nn_matrix *predicted)
{
    const int64_t n = c->count;
    int64_t *counts = NEW(int64_t, n * n), *actual = NEW(int64_t, n), *chosen = NEW(int64_t, n);
    const nn_matrix labels = nn_matrix_f64(c->labels, n, 1);
    const nn_output confusion = nn_output_i64(counts, n, n);
    check(nn_confusion_matrix(truth, predicted, &labels, &confusion));
    int64_t largest_class = 0;
    for (int64_t i = 0; i < n; i++) {
        for (int64_t j = 0; j < n; j++) {
            actual[i] += counts[i * n + j];
            chosen[j] += counts[i * n + j];
        }
        largest_class = actual[i] > largest_class ? actual[i] : largest_class;
    }

    double accuracy;
    check(nn_accuracy(truth, predicted, &accuracy));
    printf("accuracy  %.3f (%.3f by always naming the largest class)\n\n", accuracy,
           (double)largest_class / (double)truth->rows);
    printf("%8s%11s%11s  %s\n", "rows", "recall", "precision", "class");
    for (int64_t k = 0; k < n; k++) {
        printf("%8lld", (long long)actual[k]);
        print_share(counts[k * n + k], actual[k]);
        print_share(counts[k * n + k], chosen[k]);
        printf("  %s\n", shown(c->names[k]));
    }
    putchar('\n');
}

static void report_errors(const nn_matrix *truth, const nn_matrix *predicted)
{
    double rmse, r2;
    check(nn_rmse(truth, predicted, &rmse));
    check(nn_r2(truth, predicted, &r2));
    printf("RMSE      %.4g\nR^2       %.3f\n", rmse, r2);
}

void report_scores(const nn_model *model, const schema *s, nn_matrix x, nn_matrix y)
{
    double *values = NEW(double, x.rows);
    const nn_output output = nn_output_f64(values, x.rows, 1);
    check(nn_predict(model, &x, &output));

    const nn_matrix predicted = nn_matrix_f64(values, x.rows, 1);
    const classes c = classes_of(model, s);
    if (c.count > 0)
        report_classes(&c, &y, &predicted);
    else
        report_errors(&y, &predicted);
}
