/* Chooses the tables of an encoder whose scaling is set. */
#pragma once

#include "train/data/standardize.h"

/* Up to this many levels, even one that was seen once has a row of its own. */
enum { NN__FEW_LEVELS = 8 };

nn_status nn__fit_tables(nn__arena *arena, const nn__dataset *data,
                         const nn__categories *categories, const nn__statistics *columns,
                         nn__encoding how, int32_t precision, nn__encoder *encoder);

/* Fails unless the cell is NaN, NN_UNSEEN or the code of a level. */
nn_status nn__check_code(const nn__levels *levels, int64_t row, double cell);
