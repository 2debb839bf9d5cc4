#include "core/base/thread.h"

#include <sched.h>
#include <sys/resource.h>

#define STACK_SIZE MIB(64)

bool thread_start(pthread_t *thread, void *(*run)(void *argument), void *argument)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    bool started = pthread_create(thread, &attributes, run, argument) == 0;
    pthread_attr_destroy(&attributes);
    return started;
}

void thread_enlarge_main_stack(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_STACK, &limit) != 0 || limit.rlim_cur >= STACK_SIZE)
        return;
    limit.rlim_cur = MIN(limit.rlim_max, STACK_SIZE);
    setrlimit(RLIMIT_STACK, &limit);
}

int thread_processor_count(void)
{
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? MAX(CPU_COUNT(&allowed), 1) : 1;
}
