// Elapsed time, and waiting with a deadline. This clock never jumps; core/gostd/time has the calendar.
#pragma once

#include <pthread.h>
#include <stdint.h>

#define CLOCK_NEVER INT64_MAX

int64_t clock_ms(void);
double clock_seconds(void);  // for measuring short things

// A condition variable whose deadlines are on this clock.
void clock_condition_init(pthread_cond_t *condition);

// Waits for a signal or until `deadline_ms`, which may be CLOCK_NEVER. Like pthread_cond_wait it may return early.
void clock_wait_until(pthread_cond_t *condition, pthread_mutex_t *mutex, int64_t deadline_ms);

// How long to wait after `failures` in a row: `first_ms` doubled for each but the first, up to `longest_ms`, and then
// shortened at random by up to half, so that a fleet that failed together does not come back together.
int64_t clock_backoff_ms(int failures, int64_t first_ms, int64_t longest_ms);
