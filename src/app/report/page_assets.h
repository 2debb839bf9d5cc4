// The files under page/, as cmake/page.cmake compiles them in.
#pragma once

#include "core/base/str.h"

typedef struct {
    Str text;
    Str sha256;  // raw bytes, for the Content-Security-Policy
} PageAsset;

extern const PageAsset page_style, page_script;
