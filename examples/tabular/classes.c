#include "classes.h"

#include <stdlib.h>

classes classes_of(const nn_model *model, const schema *s)
{
    classes c = {.count = int_of(model, "n_classes")};
    if (c.count == 0)
        return c;
    c.labels = NEW(double, c.count);
    c.names = NEW(const char *, c.count);
    const nn_output labels = nn_output_f64(c.labels, c.count, 1);
    check(nn_get_array(model, "labels", &labels, NULL));

    const strings names = s->columns[s->target].values;
    for (int64_t k = 0; k < c.count; k++) {
        const double label = c.labels[k];
        const bool has_name = label >= 0 && label < (double)names.count;
        c.names[k] = has_name ? names.list[(size_t)label] : text_of("%.0f", label);
    }
    return c;
}

int by_value(const void *a, const void *b)
{
    const double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

size_t place_of_label(double label, const double *labels, size_t count)
{
    return (size_t)((const double *)bsearch(&label, labels, count, sizeof label, by_value) -
                    labels);
}
