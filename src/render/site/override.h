// crTemplates: a file that stands in for a standard resource, with placeholders for the SiteConfig's fields.
#pragma once

#include "render/input/render.h"
#include "render/site/standard.h"

typedef struct {
    const Node *written;  // the file as it is
    const Node *object;   // with its placeholders filled; NULL if it names another resource than the standard one
} SiteOverride;

// `named` is the entry of crTemplates, whose path is relative to `folder`.
bool site_override_apply(Render *render, Str folder, const Node *named, const SiteScope *scope, const Node *standard,
                         SiteOverride *override);

// Fails if any crTemplates in the SiteConfig's spec has a key that cannot be overridden there.
bool site_override_check_kinds(Render *render, const Node *site);
