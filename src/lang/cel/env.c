#include <assert.h>

#include "lang/cel/library.h"

static bool take(Str *text, Str prefix)
{
    bool present = str_has_prefix(*text, prefix);
    *text = str_trim_prefix(*text, prefix);
    return present;
}

static const CelType *read_type(CelEnv *env, Str *text)
{
    const CelType *type = cel_type_read(env->arena, text, &env->types);
    assert(type);
    return type;
}

static CelSignature read_signature(CelEnv *env, const CelOverload *row)
{
    CelSignature signature = {.row = row};
    Str text = str_from(row->signature);
    if (!take(&text, STR("("))) {
        signature.is_member = true;
        signature.params[signature.count++] = read_type(env, &text);
        take(&text, STR(".("));
    }
    while (!take(&text, STR(")"))) {
        assert(signature.count < CEL_MAX_OPERANDS);
        signature.params[signature.count++] = read_type(env, &text);
        take(&text, STR(","));
    }
    signature.result = read_type(env, &text);
    return signature;
}

static void add_overload(CelEnv *env, const CelOverload *row)
{
    MapEntry *entry = map_entry(env->arena, &env->functions, str_from(row->name));
    if (!entry->value)
        entry->value = arena_copy(env->arena, &(CelFunction){.name = entry->key}, sizeof(CelFunction));
    CelFunction *function = entry->value;
    VEC_PUSH(env->arena, &function->signatures, read_signature(env, row));
    assert(function->signatures.len <= 64);
}

static void add_type_value(CelEnv *env, const CelType *type)
{
    map_put(env->arena, &env->type_values, cel_type_runtime_name(env->arena, type), type);
}

void cel_env_add(CelEnv *env, const CelLibrary *library)
{
    env->features |= library->features;
    if (library->features & CEL_OPTIONAL_SYNTAX)
        add_type_value(env, cel_type(CEL_OPTIONAL));
    for (size_t i = 0; i < COUNT_OF(library->types) && library->types[i]; i++) {
        Str package, name;
        str_cut_last(library->types[i]->name, '.', &package, &name);
        map_put(env->arena, &env->types, name, library->types[i]);
        if (library->types_are_values)
            add_type_value(env, library->types[i]);
    }
    for (const CelOverload *row = library->overloads; row && row->name; row++)
        add_overload(env, row);
}

CelEnv *cel_env_new(Arena *arena)
{
    CelEnv *env = ARENA_NEW(arena, CelEnv, 1);
    env->arena = arena;
    for (CelKind kind = CEL_NULL; kind <= CEL_MAP; kind++)
        add_type_value(env, cel_type(kind));
    cel_env_add(env, &cel_operators_library);
    cel_env_add(env, &cel_conversions_library);
    cel_env_add(env, &cel_time_library);
    cel_env_add(env, &cel_text_library);
    return env;
}
