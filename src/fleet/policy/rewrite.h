// What is done to a template's text before it is parsed.
#pragma once

#include "fleet/policy/resolve.h"

// Replaces each encrypted value with its plain text, whose line breaks become \n.
MUST_USE bool rewrite_decrypt(Arena *arena, Resolver *resolver, Str *text, Error *err);

// Takes the quotes off values that are to be numbers, booleans or structures, and turns autoindent into indent.
Str rewrite_actions(Arena *arena, Str text, bool on_hub);
