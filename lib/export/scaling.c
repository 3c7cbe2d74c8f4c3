/* Checks every cell, and scales those whose value does not come from a table. */
#include "export/stages.h"

enum { UNSCALED = -1, CATEGORY = -2 };

/* Which value a column's scaled cell is, or else why it has none. */
static int64_t scaled_slot(const nn__encoder *encoder, int64_t column)
{
    const nn__table *table = nn__find_table(&encoder->tables, column);
    if (!table || table->kind == NN__GAP_TABLE)
        return nn__slot_of(encoder, column);
    return table->kind == NN__CATEGORY_TABLE ? CATEGORY : UNSCALED;
}

static void write_scaled(nn__writer *w, const nn__encoder *encoder, const char *name,
                         const double *values)
{
    nn__print(w, "static const double @_%s[] = {", name);
    for (int64_t j = 0; j < encoder->n_features; j++)
        if (scaled_slot(encoder, j) >= 0)
            nn__write_real(w, values[j], false);
    nn__end_array(w);
}

static void write_slots(nn__writer *w, const nn__encoder *encoder)
{
    nn__print(w,
              "/* The value that each scaled column gives. Categories have %d, and others %d. */\n",
              CATEGORY, UNSCALED);
    nn__begin_integers(w, "slots", encoder->tables.n_shared);
    for (int64_t j = 0; j < encoder->n_features; j++)
        nn__write_integer(w, scaled_slot(encoder, j));
    nn__end_array(w);
}

void nn__export_scaling(nn__writer *w, const nn__encoder *encoder)
{
    const nn__scaling *scaling = &encoder->scaling;
    const bool has_slots = encoder->is_compact || encoder->tables.count > 0;
    write_scaled(w, encoder, "center", scaling->center);
    write_scaled(w, encoder, "gain", scaling->gain);
    write_scaled(w, encoder, "limit", scaling->limit);
    if (scaling->fills)
        write_scaled(w, encoder, "mean", scaling->mean);
    if (has_slots)
        write_slots(w, encoder);

    nn__write(w, "\nstatic int @_scale(const double *features, @_real *out)\n{\n");
    if (has_slots)
        nn__print(w, "    for (long j = 0; j < %lld; j++)\n        out[j] = 0;\n",
                  LLD(encoder->tables.n_shared));
    nn__write(w, "    for (long j = 0, k = 0; j < @_n_features; j++) {\n"
                 "        double x = features[j];\n");
    if (scaling->fills)
        nn__write(w, "        if (isinf(x))\n");
    else if (has_slots)
        nn__print(w, "        if (@_slots[j] == %d ? isinf(x) : !isfinite(x))\n", CATEGORY);
    else
        nn__write(w, "        if (!isfinite(x))\n");
    nn__write(w, "            return 1;\n");
    if (has_slots)
        nn__write(w, "        if (@_slots[j] < 0)\n            continue;\n");
    nn__print(w,
              "        x = (%s - @_center[k]) * @_gain[k];\n"
              "        const double limit = @_limit[k++];\n"
              "        out[%s] = (@_real)(x > limit ? limit : x < -limit ? -limit : x);\n"
              "    }\n"
              "    return 0;\n}\n\n",
              scaling->fills ? "(isnan(x) ? @_mean[k] : x)" : "x", has_slots ? "@_slots[j]" : "j");
}
