#ifndef PICTURES_CHECK_H
#define PICTURES_CHECK_H

#include <shallownn/nn.h>

#include <stdio.h>
#include <stdlib.h>

/* Ends the program with the library's message if a call has failed. */
static inline void check(nn_status status)
{
    if (status != NN_OK) {
        fprintf(stderr, "%s\n", nn_last_error());
        exit(EXIT_FAILURE);
    }
}

#endif
