// Writing files whose names come from users' files.
#pragma once

#include "render/input/render.h"

typedef struct {
    Str name;  // relative to the output folder
    Str text;
    const Node *origin;  // what gave it that name
} OutputFile;

typedef VEC(OutputFile) OutputFileList;

// Writes nothing if any name would lead out of the folder, or onto a file that the run read.
bool output_files_write(Render *render, Str folder, const OutputFileList *files);
