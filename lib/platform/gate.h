/* Bounds how many of the process's threads are inside a foreign library. A fork waits for them. */
#pragma once

#include <stdbool.h>

/* Waits until fewer than `limit` threads are inside. */
void nn__enter_gate(int limit);
void nn__leave_gate(void);

/* Whether this process is a child that was forked after the gate's first use. */
bool nn__is_forked_child(void);
