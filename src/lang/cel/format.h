// 'text'.format(list), in the older form that Kubernetes has, which writes numbers as English prose does.
#pragma once

#include "lang/cel/ast.h"

// Checks a call whose text and list are both literals.
void format_check(Compilation *compilation, const CelExpr *call);
