// What webhooks and admission policies share: rules that match requests, and CEL expressions. Private to api/builtin.
#pragma once

#include "api/builtin/kinds.h"
#include "lang/cel/cel.h"

Check check_rule_with_operations;

// What an expression can see, besides `object`, `oldObject`, `request` and `namespaceObject`.
typedef struct {
    Findings *findings;
    bool has_params, has_variables;
    VEC(CelField) variables;  // those declared so far
    CelEnv *env;              // made on first use, with `types`
    Map types;
} ExpressionScope;

typedef enum { GIVES_ANYTHING, GIVES_BOOL, GIVES_MESSAGE, GIVES_STRING_OR_NULL } ExpressionResult;

// Compiles the field's text. Returns its type, or NULL after adding a cause. A message cannot ask the authorizer.
const CelType *check_expression(ExpressionScope *scope, const Field *field, ExpressionResult result);

void check_match_conditions(ExpressionScope *scope, const Field *conditions);
