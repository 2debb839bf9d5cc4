// ConfigurationPolicies that report the violations of Gatekeeper's constraints and Kyverno's policies.
#pragma once

#include "render/policygen/settings.h"

void informers_for(Arena *arena, const Levels *levels, const NodeList *objects, NodeList *informers);
