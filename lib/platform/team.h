/* Parallel-for on threads that live no longer than one public call. With no pool in the process,
 * fork and dlclose need no care. */
#pragma once

#include "base/arena.h"

#include <stdatomic.h>

typedef struct nn__team nn__team;

/* `worker` is below the team's size, and no two tasks run on one worker at once. A task cannot
 * fail: it neither allocates nor sets a message. */
typedef void nn__task(void *context, int64_t task, int worker);

/* How many threads are worth starting for `work` multiply-adds. A `limit` below 1 stands for the
 * CPUs that this process may use. */
int nn__threads_for(double work, int64_t limit);

/* A team of `size` workers, of which the caller is the first. Threads start when first needed,
 * and one that cannot start is done without. NULL is a team of one. */
nn__team *nn__team_create(nn__arena *arena, int size);

int nn__team_size(const nn__team *team);

/* Runs tasks 0 to n_tasks - 1, and returns when all are done. */
void nn__team_run(nn__team *team, int64_t n_tasks, nn__task *task, void *context);

/* Waits for a task of lower number, which has therefore begun, to set a flag. */
void nn__wait_for(const atomic_bool *flag);

/* Ends the threads. Call it before the arena is freed. */
void nn__team_stop(nn__team *team);

/* The start of part `part` when `count` things are cut into `n_parts` nearly equal parts. */
static inline int64_t nn__part_start(int64_t count, int64_t part, int64_t n_parts)
{
    return count / n_parts * part + nn__min(part, count % n_parts);
}
