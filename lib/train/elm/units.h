/* An ELM's hidden layer as a list of units, which is the form in which they are drawn and chosen.
 */
#pragma once

#include "train/elm/elm.h"

typedef struct nn__units {
    int64_t count, n_linear; /* the last of them are links */
    nn__sparse inputs;
    double *biases, *sharpness;
} nn__units;

/* Whether the options ask for a network whose weights the caller can use. */
bool nn__elm_is_plain(const nn__job *job);

/* None yet, with room for this many. */
nn__units nn__units_create(nn__arena *arena, int64_t most_units, int64_t most_entries);

/* Where the next unit's inputs go, before nn__units_add. */
static inline nn__entry *nn__next_inputs(const nn__units *units)
{
    return units->inputs.entries + units->inputs.starts[units->count];
}

void nn__units_add(nn__units *units, int64_t n_inputs, double bias, double sharpness);

/* Adds e^(-sharpness |x - centre|^2), whose centre stands at nn__next_inputs. */
void nn__units_add_radial(nn__units *units, int64_t n_inputs, double sharpness);

/* Adds a unit of `source`, times `gain`. */
void nn__units_add_copy(nn__units *units, const nn__units *source, int64_t unit, double gain);

nn__units nn__units_of(nn__arena *arena, const nn__layer *layer);

/* Makes them the hidden layer, with the activation that it has. */
nn_status nn__store_units(nn__fitted *fitted, const nn__units *units);

/* The same, with an output layer of zeros to match. */
nn_status nn__replace_layers(nn__fitted *fitted, const nn__units *units);
