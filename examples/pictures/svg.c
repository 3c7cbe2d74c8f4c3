#include "svg.h"

#include "check.h"

#include <math.h>
#include <stdbool.h>

typedef struct pixel {
    double x, y;
} pixel;

static pixel to_pixel(const panel *p, double x, double y)
{
    return (pixel){p->left + p->width * (x - p->x_min) / (p->x_max - p->x_min),
                   p->top + p->height * (p->y_max - y) / (p->y_max - p->y_min)};
}

FILE *svg_open(const char *path, int width, int height, const char *title)
{
    FILE *svg = fopen(path, "w");
    if (!svg) {
        perror(path);
        exit(EXIT_FAILURE);
    }
    fprintf(svg,
            "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' viewBox='0 0 %d %d' "
            "font-family='Helvetica,Arial,sans-serif' font-size='13' fill='" GREY "' "
            "stroke-linejoin='round'>\n<title>%s</title>\n",
            width, height, width, height, title);
    return svg;
}

void svg_close(FILE *svg)
{
    fputs("</svg>\n", svg);
    const bool has_failed = ferror(svg);
    if (fclose(svg) != 0 || has_failed) {
        perror("cannot write the picture");
        exit(EXIT_FAILURE);
    }
}

void svg_heading(const panel *p, const char *title, const char *note)
{
    fprintf(p->svg, "<text x='%g' y='%g' font-weight='bold'>%s</text>\n", p->left, p->top - 9,
            title);
    fprintf(p->svg, "<text x='%g' y='%g' text-anchor='end'>%s</text>\n", p->left + p->width,
            p->top - 9, note);
}

/* ---- Regions: outlines traced on a grid, and placed between its nodes by bisection --------- */

enum { CELLS = 64 };

/* The step from node (i, j), which is in the region, to a neighbour which is not. */
typedef struct crossing {
    int i, j, di, dj;
} crossing;

typedef struct region {
    const panel *p;
    const nn_model *model;
    int64_t label;
    bool is_traced[CELLS + 1][CELLS + 1]; /* the crossings from each node to its left */
} region;

static bool is_inside(const region *r, double i, double j)
{
    if (i < 0 || i > CELLS || j < 0 || j > CELLS)
        return false;
    const double row[2] = {r->p->x_min + (r->p->x_max - r->p->x_min) * i / CELLS,
                           r->p->y_max - (r->p->y_max - r->p->y_min) * j / CELLS};
    int64_t label = 0;
    check(nn_predict_row_f64(r->model, row, 2, &label, NULL, 0));
    return label == r->label;
}

static pixel locate(const region *r, crossing c)
{
    double t = 0;
    for (int bit = 1; bit <= 8; bit++) {
        const double further = t + ldexp(1, -bit);
        if (is_inside(r, c.i + further * c.di, c.j + further * c.dj))
            t = further;
    }
    return (pixel){r->p->left + r->p->width * (c.i + t * c.di) / CELLS,
                   r->p->top + r->p->height * (c.j + t * c.dj) / CELLS};
}

/* The outline bends round this node, goes straight on, or bends round the outer one. */
static crossing next_crossing(const region *r, crossing c)
{
    const int ahead_i = -c.dj;
    const int ahead_j = c.di;
    if (!is_inside(r, c.i + ahead_i, c.j + ahead_j))
        return (crossing){c.i, c.j, ahead_i, ahead_j};
    if (!is_inside(r, c.i + ahead_i + c.di, c.j + ahead_j + c.dj))
        return (crossing){c.i + ahead_i, c.j + ahead_j, c.di, c.dj};
    return (crossing){c.i + ahead_i + c.di, c.j + ahead_j + c.dj, -ahead_i, -ahead_j};
}

static bool is_in_line(pixel a, pixel b, pixel c)
{
    const double area = (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
    return fabs(area) <= 0.04 * hypot(c.x - a.x, c.y - a.y);
}

static void trace_outline(region *r, crossing c)
{
    pixel written = locate(r, c);
    pixel here = written;
    fprintf(r->p->svg, "M%.4g %.4g", here.x, here.y);
    while (c.di != -1 || !r->is_traced[c.i][c.j]) {
        r->is_traced[c.i][c.j] |= c.di == -1;
        c = next_crossing(r, c);
        const pixel next = locate(r, c);
        if (!is_in_line(written, here, next)) {
            fprintf(r->p->svg, " %.4g %.4g", here.x, here.y);
            written = here;
        }
        here = next;
    }
    fputs("Z", r->p->svg);
}

static void draw_region(const panel *p, const nn_model *model, int64_t label, const char *colour)
{
    region r = {.p = p, .model = model, .label = label};
    fprintf(p->svg, "<path fill='%s' fill-opacity='.17' stroke='%s' stroke-opacity='.45' d='",
            colour, colour);
    for (int i = 0; i <= CELLS; i++)
        for (int j = 0; j <= CELLS; j++)
            if (!r.is_traced[i][j] && is_inside(&r, i, j) && !is_inside(&r, i - 1, j))
                trace_outline(&r, (crossing){i, j, -1, 0});
    fputs("'/>\n", p->svg);
}

/* ---- Points and curves --------------------------------------------------------------------- */

/* A dot is the round cap of a line of no length, which takes a third of a <circle>'s bytes. */
static void draw_points(const panel *p, const points *data, int32_t label, const char *colour)
{
    fprintf(p->svg, "<path stroke='%s' stroke-width='4.5' stroke-linecap='round' d='", colour);
    for (int i = 0; i < data->count; i++) {
        const pixel at = to_pixel(p, data->xy[i][0], data->xy[i][1]);
        if (data->labels[i] == label && at.x > p->left && at.x < p->left + p->width &&
            at.y > p->top && at.y < p->top + p->height)
            fprintf(p->svg, "M%.0f %.0fh0", at.x, at.y);
    }
    fputs("'/>\n", p->svg);
}

void svg_decisions(const panel *p, const nn_model *model, const points *data)
{
    draw_region(p, model, -1, BLUE);
    draw_region(p, model, 1, ORANGE);
    draw_points(p, data, -1, BLUE);
    draw_points(p, data, 1, ORANGE);
}

void svg_classifier(const panel *p, const char *title, const nn_model *model, const points *data,
                    const points *test)
{
    char note[16];
    snprintf(note, sizeof note, "%.1f%%", 100 * accuracy(model, test));
    printf("%s: %s\n", title, note);
    svg_heading(p, title, note);
    svg_decisions(p, model, data);
}

void svg_percent_axis(const panel *p, int n_steps)
{
    for (int i = 0; i <= n_steps; i++) {
        const double y = p->y_min + (p->y_max - p->y_min) * i / n_steps;
        const pixel at = to_pixel(p, p->x_min, y);
        fprintf(p->svg, "<path stroke='" GREY "' stroke-opacity='.25' d='M%g %.1fh%g'/>\n", at.x,
                at.y, p->width);
        fprintf(p->svg, "<text x='%g' y='%.0f' text-anchor='end'>%.0f%%</text>\n", at.x - 8,
                at.y + 4, 100 * y);
    }
}

void svg_tick(const panel *p, double x, int value)
{
    const pixel at = to_pixel(p, x, p->y_min);
    fprintf(p->svg, "<text x='%.0f' y='%.0f' text-anchor='middle'>%d</text>\n", at.x, at.y + 19,
            value);
}

void svg_curve(const panel *p, const double *y, int count, const char *colour, const char *name)
{
    pixel at = {0};
    fprintf(p->svg, "<polyline fill='none' stroke='%s' stroke-width='2.5' points='", colour);
    for (int i = 0; i < count; i++) {
        at = to_pixel(p, i, y[i]);
        fprintf(p->svg, "%.4g,%.4g ", at.x, at.y);
    }
    fprintf(p->svg, "'/>\n<circle cx='%.4g' cy='%.4g' r='4' fill='%s'/>\n", at.x, at.y, colour);
    const bool ends_early = count - 1 < p->x_max; /* then the name steps clear of the rule */
    fprintf(p->svg, "<text x='%.0f' y='%.0f' fill='%s' font-weight='bold'>%s</text>\n", at.x + 10,
            at.y + (ends_early ? 17 : 4), colour, name);
}
