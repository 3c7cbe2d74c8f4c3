/* What the scores mean: targets, or labels and their probabilities. */
#include "export/stages.h"

static void write_doubles(nn__writer *w, const char *name, const double *values, int64_t count)
{
    nn__print(w, "static const double @_%s[] = {", name);
    for (int64_t i = 0; i < count; i++)
        nn__write_real(w, values[i], false);
    nn__end_array(w);
}

static void write_labels(nn__writer *w, nn__labels labels)
{
    nn__write(w, "const long long @_labels[] = {");
    for (int64_t k = 0; k < labels.count; k++)
        nn__write_integer(w, labels.values[k]);
    nn__end_array(w);
}

/* Finite logits keep their differences from being NaN. */
static void write_logit(nn__writer *w, const double *calibration)
{
    write_doubles(w, "link", calibration, 2);
    nn__write(w, "\nstatic double @_logit(double s)\n{\n"
                 "    const double z = s * (@_link[0] + @_link[1] * fabs(s));\n"
                 "    return z > 1e307 ? 1e307 : z < -1e307 ? -1e307 : z;\n}\n");
}

/* What follows the scores `s`. */
static const char *ending(const nn__predictor *predictor)
{
    if (predictor->output.task == NN__REGRESS)
        return "    (void)label;\n"
               "    (void)probabilities;\n"
               "    for (long j = 0; scores && j < @_n_outputs; j++)\n"
               "        scores[j] = s[j] * @_target_scale[j] + @_target_center[j];\n";
    if (predictor->output.task == NN__MULTILABEL)
        return "    (void)label;\n"
               "    for (long j = 0; probabilities && j < @_n_outputs; j++)\n"
               "        probabilities[j] = 1 / (1 + exp(-@_logit(s[j])));\n";
    if (predictor->output.labels.count == 1)
        return "    if (label)\n"
               "        *label = @_labels[0];\n"
               "    if (probabilities)\n"
               "        probabilities[0] = 1;\n";
    if (predictor->output.labels.count == 2)
        return "    if (label)\n"
               "        *label = @_labels[s[0] > 0];\n"
               "    for (int k = 0; probabilities && k < 2; k++)\n"
               "        probabilities[k] = 1 / (1 + exp(@_logit(k ? -s[0] : s[0])));\n";
    return "    long best = 0;\n"
           "    double sum = 0;\n"
           "    for (long k = 1; k < @_n_classes; k++)\n"
           "        best = s[k] > s[best] ? k : best;\n"
           "    if (label)\n"
           "        *label = @_labels[best];\n"
           "    for (long k = 0; probabilities && k < @_n_classes; k++)\n"
           "        sum += probabilities[k] = exp(@_logit(s[k]) - @_logit(s[best]));\n"
           "    for (long k = 0; probabilities && k < @_n_classes; k++)\n"
           "        probabilities[k] /= sum;\n";
}

void nn__export_output(nn__writer *w, const nn__predictor *predictor)
{
    const nn__output_stage *stage = &predictor->output;
    if (stage->task == NN__CLASSIFY)
        write_labels(w, stage->labels);
    if (stage->task == NN__REGRESS) {
        write_doubles(w, "target_center", stage->targets.center, nn__n_outputs(predictor));
        write_doubles(w, "target_scale", stage->targets.scale, nn__n_outputs(predictor));
    } else if (stage->labels.count != 1) { /* the one class of a young stream is certain */
        write_logit(w, stage->calibration);
    }
    nn__write(w, "\nstatic int @_finish(const @_real *s, long long *label,\n"
                 "    double *scores, double *probabilities)\n{\n"
                 "    for (long j = 0; j < @_n_outputs; j++)\n"
                 "        if (!isfinite(s[j]))\n"
                 "            return 1;\n");
    if (stage->task != NN__REGRESS)
        nn__write(w, "    for (long j = 0; scores && j < @_n_outputs; j++)\n"
                     "        scores[j] = s[j];\n");
    nn__write(w, ending(predictor));
    nn__write(w, "    return 0;\n}\n");
}
