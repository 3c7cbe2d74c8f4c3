/* Just enough SVG for these pictures. They have no background, and their colours read on white
 * and on black. Text is written as it is, so it must hold no < or &. */
#ifndef PICTURES_SVG_H
#define PICTURES_SVG_H

#include "points.h"

#include <stdio.h>

#define BLUE "#3b8eea"
#define ORANGE "#ec7a2c"
#define GREEN "#25a06e"
#define GREY "#737c87"

/* A rectangle of the picture, in pixels, and the part of the plane that it shows. */
typedef struct panel {
    FILE *svg;
    double left, top, width, height;
    double x_min, x_max, y_min, y_max;
} panel;

/* Both end the program if the file cannot be written. */
FILE *svg_open(const char *path, int width, int height, const char *title);
void svg_close(FILE *svg);

/* A title above the left corner, and a note above the right one. */
void svg_heading(const panel *p, const char *title, const char *note);

/* The points within the panel, over the regions in which the model predicts each label. */
void svg_decisions(const panel *p, const nn_model *model, const points *data);

/* The same under a heading that gives the accuracy on `test`, which it also prints. */
void svg_classifier(const panel *p, const char *title, const nn_model *model, const points *data,
                    const points *test);

/* Rules from y_min to y_max, marked as percentages. */
void svg_percent_axis(const panel *p, int n_steps);

/* Marks the number `value` below the panel, at x. */
void svg_tick(const panel *p, double x, int value);

/* A line through (i, y[i]), with its name after its end. */
void svg_curve(const panel *p, const double *y, int count, const char *colour, const char *name);

#endif
