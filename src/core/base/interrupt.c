// All that the handler reaches is async-signal-safe: system calls and lock-free atomics.
#include "core/base/interrupt.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

enum { ENDING = INT_MIN / 2 };  // as `holds`, once a thread has begun to end the process

static atomic_int holds, waiting_signal;
static atomic_bool interrupted;
static _Atomic(const char *) guarded_folder;

static void remove_tree(int parent, const char *name)
{
    if (strcmp(name, ".") == 0 || strcmp(name, "..") == 0 || unlinkat(parent, name, 0) == 0)
        return;
    int folder = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (folder < 0)
        return;
    struct dirent64 entries[4];
    for (ssize_t size; (size = getdents64(folder, entries, sizeof entries)) > 0;) {
        for (ssize_t at = 0; at < size;) {
            const struct dirent64 *entry = (const void *)((const char *)entries + at);
            remove_tree(folder, entry->d_name);
            at += entry->d_reclen;
        }
    }
    close(folder);
    unlinkat(parent, name, AT_REMOVEDIR);
}

static void end_unless_held(void)
{
    if (!atomic_compare_exchange_strong(&holds, &(int){0}, ENDING))
        return;
    if (guarded_folder)
        remove_tree(AT_FDCWD, guarded_folder);
    signal(waiting_signal, SIG_DFL);
    kill(getpid(), waiting_signal);
}

static void note_signal(int number)
{
    int saved = errno;
    atomic_compare_exchange_strong(&waiting_signal, &(int){0}, number);
    interrupted = true;
    end_unless_held();
    errno = saved;
}

static void install_handlers(void)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        struct sigaction old, ours = {.sa_handler = note_signal, .sa_flags = SA_RESTART};
        if (sigaction(numbers[i], NULL, &old) == 0 && old.sa_handler == SIG_DFL)
            sigaction(numbers[i], &ours, NULL);
    }
}

const atomic_bool *interrupt_hold(void)
{
    static pthread_once_t installed = PTHREAD_ONCE_INIT;
    pthread_once(&installed, install_handlers);
    if (holds++ < 0)
        for (;;)
            pause();
    return &interrupted;
}

void interrupt_release(const atomic_bool *const *held)
{
    holds--;
    if (**held)
        end_unless_held();
}

void interrupt_guard_folder(const char *path)
{
    HOLD_INTERRUPTS(held);
    guarded_folder = path;
}

void interrupt_remove_folder(void)
{
    HOLD_INTERRUPTS(held);
    remove_tree(AT_FDCWD, atomic_exchange(&guarded_folder, NULL));
}
