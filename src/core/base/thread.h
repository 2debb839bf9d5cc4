// Threads with room to recurse.
//
// Documents may nest 10,000 levels deep, and our code walks them by recursion. Every thread therefore gets a large
// stack, which costs only the pages that are touched.
#pragma once

#include <pthread.h>
#include <stdbool.h>

#include "core/base/attributes.h"

MUST_USE bool thread_start(pthread_t *thread, void *(*run)(void *argument), void *argument);

// Gives the main thread the same room. Called once, at the start of main.
void thread_enlarge_main_stack(void);

// The processors that this process may use.
int thread_processor_count(void);

static inline pthread_mutex_t *mutex_locked(pthread_mutex_t *mutex)
{
    pthread_mutex_lock(mutex);
    return mutex;
}

static inline void mutex_unlock_at(pthread_mutex_t *const *mutex)
{
    pthread_mutex_unlock(*mutex);
}

// Holds the mutex until the end of the scope.
#define LOCK_SCOPE(mutex) __attribute__((unused)) CLEANUP(mutex_unlock_at) pthread_mutex_t *held_ = mutex_locked(mutex)
