// Our advice beside the checker's errors. Each is empty when there is nothing useful to say.
#pragma once

#include "lang/cel/ast.h"

// `nearest` has been offered the loop variables in scope.
Str hint_for_variable(Arena *arena, const CelSource *source, Suggestion nearest);

Str hint_for_field(Arena *arena, const CelType *object, Str name);
Str hint_for_function(Arena *arena, const CelEnv *env, Str name);
Str hint_for_operands(Arena *arena, const CelExpr *call);
