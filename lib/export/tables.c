/* The tables lie end to end in a few arrays. What has no place among the values, such as the flag
 * of a row that has none, goes to a spare one after them. */
#include "export/stages.h"

static int64_t or_spare(const nn__encoder *encoder, int64_t slot)
{
    return slot >= 0 ? slot : nn__n_values(encoder);
}

static void write_shapes(nn__writer *w, const nn__encoder *encoder, bool is_float)
{
    nn__write(w, "static const struct @_table {\n"
                 "    long column, slot, kind, n_keys, width;\n"
                 "    long first_key, first_flag, first_value;\n"
                 "    long missing_row;\n"
                 "    @_real missing_share;\n"
                 "} @_tables[] = {");
    int64_t first_keys[NN__N_TABLE_KINDS] = {0};
    int64_t first_flag = 0;
    int64_t first_value = 0;
    NN__FOR_EACH_TABLE (t, &encoder->tables) {
        const int64_t slot = t->kind == NN__GAP_TABLE ? -1 : nn__slot_of(encoder, t->column);
        const int64_t width = 1 + t->width * encoder->tables.n_members;
        nn__print(w, "\n    {%lld, %lld, %lld, %lld, %lld, %lld, %lld, %lld, %lld,", LLD(t->column),
                  LLD(or_spare(encoder, slot)), LLD(t->kind), LLD(t->n_keys), LLD(width),
                  LLD(first_keys[t->kind]), LLD(first_flag), LLD(first_value), LLD(t->missing));
        w->n_elements = 1; /* so the line goes on */
        nn__write_real(w, t->missing - floor(t->missing), is_float);
        nn__write(w, "},");
        first_keys[t->kind] += t->n_keys;
        first_flag += t->n_rows;
        first_value += t->n_rows * width;
    }
    nn__end_array(w);
}

static void write_keys(nn__writer *w, const nn__tables *tables)
{
    int64_t most_rows = 0;
    nn__write(w, "static const double @_knots[] = {");
    NN__FOR_EACH_TABLE (t, tables) {
        most_rows = nn__max(most_rows, t->n_rows);
        for (int64_t k = 0; t->kind == NN__NUMBER_TABLE && k < t->n_keys; k++)
            nn__write_real(w, t->knots[k], false);
    }
    nn__end_array(w);

    nn__begin_integers(w, "rows_of_codes", most_rows);
    NN__FOR_EACH_TABLE (t, tables)
        for (int64_t k = 0; t->kind == NN__CATEGORY_TABLE && k < t->n_keys; k++)
            nn__write_integer(w, (int64_t)nn__locate(t, (double)k));
    nn__end_array(w);
}

static void write_rows(nn__writer *w, const nn__encoder *encoder, const nn__kernels *kernels)
{
    nn__begin_integers(w, "flags", nn__n_values(encoder));
    NN__FOR_EACH_TABLE (t, &encoder->tables)
        for (int64_t row = 0; row < t->n_rows; row++)
            nn__write_integer(w, or_spare(encoder, t->flags[row]));
    nn__end_array(w);

    const bool is_float = kernels->type == NN_F32;
    nn__write(w, "static const @_real @_rows[] = { /* the column's value, and the learnt ones */");
    NN__FOR_EACH_TABLE (t, &encoder->tables) {
        const int64_t width = t->width * encoder->tables.n_members;
        for (int64_t row = 0; row < t->n_rows; row++) {
            nn__write_real(w, t->values[row], is_float);
            for (int64_t j = 0; j < width; j++)
                nn__write_real(w, nn__get(kernels, t->learnt, row * width + j), is_float);
        }
    }
    nn__end_array(w);
}

void nn__export_tables(nn__writer *w, const nn__predictor *predictor)
{
    const nn__tables *tables = &predictor->encoder.tables;
    if (tables->count == 0)
        return;
    write_shapes(w, &predictor->encoder, predictor->kernels->type == NN_F32);
    write_keys(w, tables);
    write_rows(w, &predictor->encoder, predictor->kernels);
    nn__print(w,
              "\nstatic int @_look_up(const double *features, @_real *out)\n{\n"
              "    @_real *learnt = out + %lld;\n"
              "    for (const struct @_table *t = @_tables; t < @_tables + %lld; t++) {\n"
              "        const double x = features[t->column];\n"
              "        long row = 0;\n"
              "        @_real share = 0; /* of the way to the next row */\n"
              "        if (isnan(x)) {\n"
              "            row = t->missing_row;\n"
              "            share = t->missing_share;\n"
              "        } else if (t->kind == %d) {\n"
              "            if (x != floor(x))\n"
              "                return 1;\n"
              "            if (x >= 0 && x < (double)t->n_keys)\n"
              "                row = @_rows_of_codes[t->first_key + (long)x];\n"
              "        } else if (t->kind == %d) {\n",
              LLD(tables->n_shared), LLD(tables->count), NN__CATEGORY_TABLE, NN__NUMBER_TABLE);
    nn__write(
        w, "            const double *knots = @_knots + t->first_key;\n"
           "            for (long n = t->n_keys; n > 1; n -= n / 2)\n"
           "                row += knots[row + n / 2] <= x ? n / 2 : 0;\n"
           "            if (row + 1 < t->n_keys && x > knots[row])\n"
           "                share = (@_real)((x - knots[row]) / (knots[row + 1] - knots[row]));\n"
           "        }\n"
           "        const @_real *low = @_rows + t->first_value + row * t->width;\n"
           "        const @_real *high = share > 0 ? low + t->width : low;\n"
           "        out[t->slot] = low[0] + share * (high[0] - low[0]);\n"
           "        out[@_flags[t->first_flag + row]] = 1;\n"
           "        for (long k = 1; k < t->width; k++)\n"
           "            *learnt++ = low[k] + share * (high[k] - low[k]);\n"
           "    }\n"
           "    return 0;\n}\n\n");
}
