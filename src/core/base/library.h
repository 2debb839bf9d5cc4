// Shared libraries that are loaded on first use.
//
// Linking a large library slows every start, and makes every command depend on it. So a module lists the functions it
// calls, keeps pointers to them in one struct, and fills that struct when a command first needs it:
//
//     #define EDIT_FUNCTIONS(X) X(readline) X(add_history)
//     typedef struct { EDIT_FUNCTIONS(LIBRARY_FIELD) } Edit;
//     static Edit edit;
//     static Library library = LIBRARY("libedit.so.2", "libedit2", EDIT_FUNCTIONS(LIBRARY_NAME), &edit);
//
//     if (library_load(&library, err)) edit.readline("> ");
#pragma once

#include <stdatomic.h>

#include "core/base/error.h"

typedef struct {
    const char *files;    // names for dlopen, separated by spaces and tried in turn
    const char *package;  // the Debian package, for the message
    const char *names;    // the functions, each followed by a NUL
    void *functions;      // a struct of as many function pointers, in the same order
    atomic_bool loaded;
} Library;

#define LIBRARY_FIELD(name) __typeof__(name) *name;
#define LIBRARY_NAME(name) #name "\0"
#define LIBRARY(files, package, names, functions) \
    { \
        files, package, names, functions, false \
    }

// Cheap after the first success, and safe from any thread.
MUST_USE bool library_load(Library *library, Error *err);
