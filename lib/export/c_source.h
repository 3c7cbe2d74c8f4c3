#pragma once

#include "runtime/model.h"

/* Writes the C source of a model that can predict (docs/export.md). `prefix` has been checked. */
nn_status nn__export_c(const nn_model *model, const char *prefix, const char *path);
