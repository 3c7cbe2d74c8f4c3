/* Real numbers to and from text, with a decimal point whatever the host's locale. */
#pragma once

#include "base/base.h"

enum { NN__REAL_TEXT = 32 };

/* False unless the whole of `text` is a number. */
bool nn__parse_real(const char *text, double *value);

/* A short text that reads back as exactly `value`. */
void nn__format_real(double value, char text[NN__REAL_TEXT]);
