#include "lang/cel/hints.h"

#include "core/base/ascii.h"

enum { MAX_LISTED = 8 };

static Str did_you_mean(Arena *arena, Str name)
{
    return name.len > 0 ? str_format(arena, "did you mean %.*s?", STR_ARG(name)) : name;
}

Str hint_for_variable(Arena *arena, const CelSource *source, Suggestion nearest)
{
    for (size_t i = 0; i < source->variable_count; i++) {
        const CelVariable *variable = &source->variables[i];
        if (cel_field_named(variable->type, nearest.typed))
            return str_format(arena, "did you mean %.*s.%.*s?", STR_ARG(variable->name), STR_ARG(nearest.typed));
        suggestion_offer(&nearest, variable->name);
    }
    if (str_is(nearest.typed, "object") && nearest.best.len == 0)
        return STR("in a CRD's rule the value is called self");
    return did_you_mean(arena, nearest.best);
}

Str hint_for_field(Arena *arena, const CelType *object, Str name)
{
    Suggestion nearest = {.typed = name};
    Buf list = {.arena = arena};
    for (size_t i = 0; i < object->field_count; i++) {
        const CelField *field = &object->fields[i];
        // self.max-size reads as a subtraction.
        if (str_has_prefix(field->key, name) && !str_eq(field->key, field->name))
            return did_you_mean(arena, field->name);
        suggestion_offer(&nearest, field->name);
        buf_printf(&list, "%s%.*s", i == 0 ? "the fields here are " : ", ", STR_ARG(field->name));
    }
    return nearest.best.len == 0 && object->field_count <= MAX_LISTED ? buf_str(&list)
                                                                      : did_you_mean(arena, nearest.best);
}

Str hint_for_function(Arena *arena, const CelEnv *env, Str name)
{
    static const char *const elsewhere[][2] = {
        {"toLowerCase", "lowerAscii"},
        {"toLower", "lowerAscii"},
        {"toUpperCase", "upperAscii"},
        {"toUpper", "upperAscii"},
        {"len", "size"},
        {"length", "size"},
        {"hasPrefix", "startsWith"},
        {"hasSuffix", "endsWith"},
        {"any", "exists"},
        {"some", "exists"},
        {"every", "all"},
        {"toString", "string"},
        {"includes", "contains"},
    };
    for (size_t i = 0; i < COUNT_OF(elsewhere); i++)
        if (str_is(name, elsewhere[i][0]))
            return did_you_mean(arena, str_from(elsewhere[i][1]));
    const char *usage = macro_usage(env, name);
    if (usage)
        return str_format(arena, "write it as %s", usage);

    Suggestion nearest = {.typed = name};
    Str longer = {0};
    macro_offer_names(env, &nearest);
    FOR_EACH (entry, &env->functions) {
        suggestion_offer(&nearest, entry->key);
        if (longer.len == 0 && name.len > 3 && str_has_prefix(entry->key, name))
            longer = entry->key;
    }
    return did_you_mean(arena, nearest.best.len > 0 ? nearest.best : longer);
}

static bool is_numeric(const CelType *type)
{
    return type->kind >= CEL_INT && type->kind <= CEL_DOUBLE;
}

static Str hint_for_operator(const CelExpr *call)
{
    if (call->count != 2)
        return STR("");
    const CelType *left = call->args[0]->type, *right = call->args[1]->type;
    if (left->kind == CEL_OPTIONAL || right->kind == CEL_OPTIONAL)
        return STR("an optional gives its content through .value() or .orValue(default)");
    if (is_numeric(left) && is_numeric(right) && left->kind != right->kind)
        return STR("numbers are never converted for you: use int(), uint() or double()");
    if (left->kind == CEL_NULL || right->kind == CEL_NULL)
        return STR("to ask whether a field is set, write has(self.field)");
    if (left->kind == CEL_OPAQUE && call->op >= OP_LESS && call->op <= OP_GREATER_EQUAL)
        return STR("quantities and versions are ordered by isLessThan, isGreaterThan and compareTo");
    if (left->kind == CEL_OBJECT && right->kind == CEL_OBJECT)
        return STR(
            "objects from different places of a schema have different types; compare their fields, or use dyn()");
    if (call->op == OP_ADD && (left->kind == CEL_STRING) != (right->kind == CEL_STRING))
        return STR("put values into text with '%s'.format([value])");
    return STR("");
}

Str hint_for_operands(Arena *arena, const CelExpr *call)
{
    const CelFunction *function = call->function;
    if (!ascii_is_letter(function->name.ptr[0]))
        return hint_for_operator(call);
    if (str_is(function->name, "contains") && call->count == 2 &&
        (call->args[0]->type->kind == CEL_LIST || call->args[0]->type->kind == CEL_MAP))
        return STR("to ask whether a list has an item, or a map a key, write item in list");
    if (function->signatures.len > MAX_LISTED || str_contains_byte(function->name, '@'))
        return STR("");
    Buf hint = {.arena = arena};
    FOR_EACH (signature, &function->signatures) {
        Str receiver, arguments, result;
        str_cut_last(str_from(signature->row->signature), ' ', &arguments, &result);
        size_t dot = str_index(arguments, STR(".("));
        receiver = str_slice(arguments, 0, signature->is_member ? dot + 1 : 0);
        buf_printf(&hint, "%s%.*s%.*s%.*s", hint.len ? ", " : "it is called as ", STR_ARG(receiver),
                   STR_ARG(function->name), STR_ARG(str_skip(arguments, receiver.len)));
    }
    return buf_str(&hint);
}
