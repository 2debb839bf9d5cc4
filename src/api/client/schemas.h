// What a live server says about the kinds that it serves.
#pragma once

#include "api/client/client.h"

typedef struct {
    Str release;         // such as "1.34"
    NodeList documents;  // OpenAPI v3, one for each API; then the CustomResourceDefinitions, which tell more
    StrList gaps;        // what could not be fetched, each with the reason
} ServerSchemas;

MUST_USE bool client_fetch_schemas(Arena *arena, Client *client, ServerSchemas *schemas, Error *err);
