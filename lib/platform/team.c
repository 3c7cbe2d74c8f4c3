#include "platform/team.h"

#include "platform/cpus.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/prctl.h>

/* A waiting thread spins, then yields, and only then sleeps: an MLP's steps are microseconds
 * apart, and waking a sleeper takes tens of them. */
enum { SPINS = 400, YIELDS = 400 };

/* About 100 microseconds of arithmetic, which is what starting and joining a thread can cost. */
static const double work_for_a_thread = 4e6;

typedef struct worker_thread {
    nn__team *team;
    pthread_t thread;
} worker_thread;

struct nn__team {
    int size;
    int n_started;
    int most_threads; /* the size, until the system refuses one */
    worker_thread *threads;
    pthread_mutex_t mutex;
    pthread_cond_t changed;

    /* The current run. A thread reads these only after it has claimed a task. */
    nn__task *task;
    void *context;
    int64_t n_tasks;

    atomic_int_fast64_t unclaimed;
    atomic_int_fast64_t unfinished;
    atomic_int n_asleep;
    atomic_bool stopping;
};

int nn__threads_for(double work, int64_t limit)
{
    if (work < 2 * work_for_a_thread)
        return 1;
    const int most = limit >= 1 ? (int)limit : nn__available_cpus();
    return work < most * work_for_a_thread ? (int)(work / work_for_a_thread) : most;
}

static bool has_news(nn__team *team)
{
    return team->unclaimed > 0 || team->stopping;
}

static bool is_finished(nn__team *team)
{
    return team->unfinished == 0;
}

static void wait_until(nn__team *team, bool (*ready)(nn__team *))
{
    for (int i = 0; i < SPINS + YIELDS; i++) {
        if (ready(team))
            return;
        if (i < SPINS)
            nn__cpu_relax();
        else
            sched_yield();
    }
    pthread_mutex_lock(&team->mutex);
    team->n_asleep++;
    while (!ready(team))
        pthread_cond_wait(&team->changed, &team->mutex);
    team->n_asleep--;
    pthread_mutex_unlock(&team->mutex);
}

static void notify_sleepers(nn__team *team)
{
    if (team->n_asleep == 0)
        return;
    pthread_mutex_lock(&team->mutex);
    pthread_cond_broadcast(&team->changed);
    pthread_mutex_unlock(&team->mutex);
}

static void run_task(nn__team *team, int64_t task, int worker)
{
    team->task(team->context, task, worker);
    if (--team->unfinished == 0)
        notify_sleepers(team);
}

/* Whoever is free takes the next task, so a thread that the system holds up delays nobody. */
static void run_unclaimed_tasks(nn__team *team, int worker)
{
    for (int_fast64_t left = team->unclaimed; left > 0; left = team->unclaimed)
        if (atomic_compare_exchange_weak(&team->unclaimed, &left, left - 1))
            run_task(team, team->n_tasks - left, worker);
}

static void *serve(void *argument)
{
    const worker_thread *self = argument;
    nn__team *team = self->team;
    while (!team->stopping) {
        run_unclaimed_tasks(team, (int)(self - team->threads));
        wait_until(team, has_news);
    }
    return NULL;
}

/* A BLAS's idle threads spin, so no CPU looks free, and the system would often leave a worker on
 * the caller's for the whole call. A sandbox's filter may end a process that sets an affinity. */
static void keep_off_this_cpu(pthread_attr_t *attributes)
{
    cpu_set_t allowed;
    const int cpu = sched_getcpu();
    if (cpu < 0 || prctl(PR_GET_SECCOMP) != 0 ||
        sched_getaffinity(0, sizeof allowed, &allowed) != 0 || CPU_COUNT(&allowed) < 2)
        return;
    CPU_CLR(cpu, &allowed);
    pthread_attr_setaffinity_np(attributes, sizeof allowed, &allowed);
}

static void start_threads(nn__team *team, int64_t wanted)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    keep_off_this_cpu(&attributes);

    /* The host's signals must go to the host's threads. */
    sigset_t all;
    sigset_t previous;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    for (; team->n_started < wanted; team->n_started++) {
        worker_thread *next = &team->threads[team->n_started];
        next->team = team;
        if (pthread_create(&next->thread, &attributes, serve, next) != 0) {
            team->most_threads = team->n_started;
            break;
        }
    }
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    pthread_attr_destroy(&attributes);
}

nn__team *nn__team_create(nn__arena *arena, int size)
{
    if (size == 1)
        return NULL;
    nn__team *team = NN__NEW(arena, nn__team, 1);
    worker_thread *threads = NN__NEW(arena, worker_thread, size);
    if (!team || !threads)
        return NULL;
    team->size = team->most_threads = size;
    team->n_started = 1;
    team->threads = threads;
    pthread_mutex_init(&team->mutex, NULL);
    pthread_cond_init(&team->changed, NULL);
    return team;
}

int nn__team_size(const nn__team *team)
{
    return team ? team->size : 1;
}

void nn__team_run(nn__team *team, int64_t n_tasks, nn__task *task, void *context)
{
    if (!team || n_tasks < 2) {
        for (int64_t i = 0; i < n_tasks; i++)
            task(context, i, 0);
        return;
    }
    if (team->n_started < nn__min(n_tasks, team->most_threads))
        start_threads(team, nn__min(n_tasks, team->most_threads));

    team->task = task;
    team->context = context;
    team->n_tasks = n_tasks;
    team->unfinished = n_tasks;
    team->unclaimed = n_tasks - 1;
    notify_sleepers(team);

    /* Task 0 is always the caller's, so its data stays in one core's cache from run to run. */
    run_task(team, 0, 0);
    run_unclaimed_tasks(team, 0);
    wait_until(team, is_finished);
}

void nn__wait_for(const atomic_bool *flag)
{
    for (int64_t i = 0; !*flag; i++) {
        if (i < SPINS)
            nn__cpu_relax();
        else
            sched_yield();
    }
}

/* A thread ends sooner than a sleeping caller would be woken. */
static void join(pthread_t thread)
{
    for (int i = 0; i < YIELDS; i++) {
        if (pthread_tryjoin_np(thread, NULL) == 0)
            return;
        sched_yield();
    }
    pthread_join(thread, NULL);
}

void nn__team_stop(nn__team *team)
{
    if (!team)
        return;
    team->stopping = true;
    notify_sleepers(team);
    for (int i = 1; i < team->n_started; i++)
        join(team->threads[i].thread);
    pthread_cond_destroy(&team->changed);
    pthread_mutex_destroy(&team->mutex);
}
