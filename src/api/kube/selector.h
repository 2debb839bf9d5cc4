// Label selectors: a map with matchLabels and matchExpressions.
#pragma once

#include "api/kube/findings.h"

// No terms, which selects everything. What an absent selector selects is the caller's call.
bool selector_is_empty(const Node *selector);

// A term with an unknown operator matches nothing.
bool selector_matches(const Node *selector, const Node *labels);
bool selector_expression_matches(const Node *expression, const Node *labels);

// The server's rules. True if it added no cause.
bool check_selector(Findings *findings, const Field *selector);
