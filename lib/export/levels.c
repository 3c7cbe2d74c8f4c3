/* The code of a text, by a binary search of its column's sorted levels. */
#include "export/stages.h"

#include <stdlib.h>
#include <string.h>

typedef struct level {
    const char *name;
    int64_t code;
} level;

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const level *)a)->name, ((const level *)b)->name);
}

static void write_sorted(nn__writer *w, nn__arena *scratch, const nn__categories *categories)
{
    int64_t count = 0;
    for (int64_t k = 0; k < categories->count; k++)
        count += categories->each[k].count;
    level *sorted = NN__NEW(scratch, level, count);
    if (!sorted)
        return;
    for (int64_t k = 0, first = 0; k < categories->count; first += categories->each[k++].count) {
        const nn__levels *levels = &categories->each[k];
        for (int64_t code = 0; code < levels->count; code++)
            sorted[first + code] = (level){levels->names[code], code};
        qsort(sorted + first, levels->count, sizeof *sorted, compare_names);
    }

    nn__write(w, "static const char *const @_levels[] = {");
    for (int64_t i = 0; i < count; i++)
        nn__write_string(w, sorted[i].name);
    nn__end_array(w);
    nn__begin_integers(w, "codes", count);
    for (int64_t i = 0; i < count; i++)
        nn__write_integer(w, sorted[i].code);
    nn__end_array(w);
}

void nn__export_levels(nn__writer *w, nn__arena *scratch, const nn__categories *categories)
{
    static const char signature[] = "double @_category_code(long column, const char *level)";
    if (categories->count == 0)
        return;
    nn__print(w,
              "/* A category's cell for @_predict: the code of a level, -1 if it is unseen,\n"
              " * or NaN if it is missing. Any other column gets infinity, which is refused. */\n"
              "%s;\n\n",
              signature);
    write_sorted(w, scratch, categories);
    nn__print(w, "\n%s\n{\n    long low = 0, high = 0;\n    switch (column) {\n", signature);
    for (int64_t k = 0, first = 0; k < categories->count; first += categories->each[k++].count)
        nn__print(w, "    case %lld: low = %lld; high = %lld; break;\n",
                  LLD(categories->each[k].column), LLD(first),
                  LLD(first + categories->each[k].count));
    nn__write(w, "    default: return HUGE_VAL;\n"
                 "    }\n"
                 "    while (level && low < high) {\n"
                 "        const long middle = (low + high) / 2;\n"
                 "        const char *name = @_levels[middle];\n"
                 "        long i = 0;\n"
                 "        while (name[i] && name[i] == level[i])\n"
                 "            i++;\n"
                 "        if (name[i] == level[i])\n"
                 "            return (double)@_codes[middle];\n"
                 "        if ((unsigned char)name[i] < (unsigned char)level[i])\n"
                 "            low = middle + 1;\n"
                 "        else\n"
                 "            high = middle;\n"
                 "    }\n"
                 "    return level && *level ? -1 : (double)NAN;\n}\n\n");
}
