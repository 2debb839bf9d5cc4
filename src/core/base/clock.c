#include "core/base/clock.h"

#include <sys/random.h>
#include <time.h>

#include "core/base/attributes.h"

int64_t clock_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

double clock_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

void clock_condition_init(pthread_cond_t *condition)
{
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(condition, &attributes);
    pthread_condattr_destroy(&attributes);
}

void clock_wait_until(pthread_cond_t *condition, pthread_mutex_t *mutex, int64_t deadline_ms)
{
    if (deadline_ms == CLOCK_NEVER)
        pthread_cond_wait(condition, mutex);
    else
        pthread_cond_timedwait(condition, mutex, &(struct timespec){deadline_ms / 1000, deadline_ms % 1000 * 1000000});
}

int64_t clock_backoff_ms(int failures, int64_t first_ms, int64_t longest_ms)
{
    int64_t wait = first_ms;
    for (int i = 1; i < failures && wait < longest_ms; i++)
        wait *= 2;
    wait = MIN(wait, longest_ms);
    uint32_t random = 0;
    if (getentropy(&random, sizeof random) != 0)
        return wait;
    return wait - random % (wait / 2 + 1);
}
