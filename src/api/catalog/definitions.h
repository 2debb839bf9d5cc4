// From the catalog's frames back to a CustomResourceDefinition, for one kind and one release.
#pragma once

#include "api/catalog/target.h"

// The frame "crd:API_VERSION/KIND" as a definition with just that version. Its nodes have no positions.
KindDefinition definition_build(Arena *arena, const CatalogView *view, const KindInfo *kind);

// The same, for rows of that form from any frame.
KindDefinition definition_of_rows(Arena *arena, const CatalogView *view, const KindInfo *kind, Str rows);
