/* Chooses an encoder, and the scaling of targets, from training rows. */
#pragma once

#include "platform/team.h"
#include "runtime/levels.h"
#include "train/data/statistics.h"

/* What a learner wants of its encoder. */
typedef struct nn__encoding {
    bool centers;      /* all but the columns that are mostly 0 */
    bool scales;       /* by the deviation of the values that are no outliers */
    bool holds;        /* values far beyond the training range */
    bool clips;        /* outliers, for learners that they would throw off */
    bool is_given;     /* the first layer is: so no tables, and a gain for constant columns too */
    bool is_plain;     /* no tables, unless there are categories or gaps to learn */
    bool compacts;     /* sparse rows get no values for the columns that they never use */
    int64_t n_members; /* that learn values of their own, or 0 */
    int64_t n_effects; /* for one that instead fits effects: how many a large category has */
    bool all_effects;  /* then numbers and small categories have one too */
    int64_t missing;   /* the option */
} nn__encoding;

/* Sets an encoder that starts as the identity, and the data's kind of tile. This is also the check
 * of x. The encoder's arrays come from `arena`. */
nn_status nn__fit_encoder(nn__arena *arena, nn__team *team, nn__dataset *data,
                          const nn__categories *categories, nn__encoding how, int32_t precision,
                          nn__encoder *encoder);

/* Sets each regression target's mean and deviation. */
nn_status nn__standardize_targets(nn__arena *arena, const nn__dataset *data,
                                  nn__target_scaler scaler);

/* A column with fewer non-zeros than this is not centred, which keeps sparse data sparse. */
#define NN__RARE_SHARE 0.1
