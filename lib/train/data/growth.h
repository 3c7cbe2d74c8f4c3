/* What a fitted encoder gains from further rows: gains for columns that were constant, and values
 * for new levels and first gaps. The rows so far had 0 there, so what was learnt of them holds. */
#pragma once

#include "runtime/levels.h"
#include "train/data/dataset.h"

typedef struct nn__growth {
    const nn__dataset *data;
    const nn__categories *categories;
    bool scales_columns, adds_levels, adds_gaps;
    bool flags_levels; /* even where the table has learnt values, which stay as they are */
} nn__growth;

/* Checks the rows, and clears those of the growth's flags that they give no work. With `adds_gaps`,
 * NaN is accepted whether or not the encoder has met any. */
nn_status nn__plan_growth(const nn__encoder *encoder, nn__growth *growth);

static inline bool nn__grows(const nn__growth *growth)
{
    return growth->scales_columns || growth->adds_levels || growth->adds_gaps;
}

/* New shared values go after the others, and new rows at the end of their table. `variation` holds
 * two running sums for each column, if any is scaled. */
nn_status nn__grow_encoder(nn__arena *arena, const nn__growth *growth, int32_t precision,
                           double *variation, nn__encoder *encoder);
