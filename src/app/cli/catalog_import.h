// `muster catalog import`.
#pragma once

#include "app/cli/command.h"

extern const Command catalog_import;
