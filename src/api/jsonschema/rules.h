// A compiled schema: its keywords in the order of one table, whose rows say how each is read and checked.
#pragma once

#include "api/jsonschema/jsonschema.h"
#include "core/base/map.h"
#include "lang/regex/regex.h"

// What a keyword's value must be.
typedef enum {
    SHAPE_ANY,
    SHAPE_BOOL,
    SHAPE_NUMBER,
    SHAPE_POSITIVE,
    SHAPE_COUNT,
    SHAPE_STRING,
    SHAPE_STRINGS,
    SHAPE_LIST,
    SHAPE_TYPES,
    SHAPE_PATTERN,
    SHAPE_REFERENCE,
    SHAPE_SCHEMA,
    SHAPE_SCHEMAS,
    SHAPE_SCHEMA_OR_SCHEMAS,
    SHAPE_SCHEMAS_BY_NAME,
    SHAPE_SCHEMAS_BY_PATTERN,
    SHAPE_DEPENDENCIES,  // by name: a schema, or a list of names
} Shape;

// The kinds of value that a keyword says something about.
enum {
    OF_NUMBERS = 1 << NODE_INT | 1 << NODE_FLOAT,
    OF_STRINGS = 1 << NODE_STRING,
    OF_LISTS = 1 << NODE_LIST,
    OF_MAPS = 1 << NODE_MAP,
    OF_ALL = 0xFF,
};

typedef struct Rule Rule;
typedef struct Check Check;

typedef struct {
    Str name;
    uint8_t first_draft, last_draft, shape, subjects;
    void (*check)(Check *check, const Rule *rule);  // NULL if it only annotates, or another keyword reads it
} Keyword;

// Ends with a row that has no name.
extern const Keyword jsonschema_keywords[];

struct Rule {
    const Keyword *keyword;
    const Node *value;
    const JsonSchema **schemas;  // one, or one for each item or member of `value`; NULL where that is no schema
    const Regex **patterns;      // likewise
};

// A schema with a URI of its own, and all within it that has no other.
typedef struct {
    Str uri;
    JsonDraft draft;
    const Node *root;
    Map anchors, dynamic_anchors;  // to schemas; $recursiveAnchor is the dynamic anchor without a name
} Resource;

struct JsonSchema {
    const Node *node;
    Resource *resource;
    Rule *rules;
    size_t rule_count;
    bool tracks_evaluation;  // It has unevaluatedProperties or unevaluatedItems.
};

// Why a string is not of the format: NULL if it is, or if the format is unknown. The reason may be empty.
const char *jsonschema_format_fault(Str format, Str text);

// What a keyword's value should have been by its draft's own schema, or NULL if it is that.
const char *jsonschema_metaschema_fault(const Member *member, JsonDraft draft);

// The first two items of a list that are equal.
bool jsonschema_find_repeat(const Node *list, size_t *first, size_t *second);
