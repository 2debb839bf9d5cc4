// The words in which a policy reports its findings.
#pragma once

#include "fleet/policy/evaluate.h"

// Sums up a template's findings. `before_enforcing` takes each as it was found, which is reported too.
Condition template_condition(Arena *arena, const TemplateResult *result, bool before_enforcing);

// The `reason` of a related object.
Str finding_reason(const Finding *finding);

// "NonCompliant; violation - ...; notification - ...", before any customMessage.
Str policy_default_message(Arena *arena, const Condition *conditions, size_t count);

// Cuts a message to the length that an Event takes.
Str policy_message_truncate(Arena *arena, Str message);
