#include "api/kube/selector.h"

#include "api/kube/meta.h"

typedef struct {
    const char *name;
    bool takes_values, negates;
} Operator;

static const Operator *operator_of(const Node *expression)
{
    static const Operator operators[] = {
        {"In", true, false}, {"NotIn", true, true}, {"Exists", false, false}, {"DoesNotExist", false, true}};
    Str name = node_string(node_get(expression, STR("operator")));
    for (size_t i = 0; i < COUNT_OF(operators); i++)
        if (str_is(name, operators[i].name))
            return &operators[i];
    return NULL;
}

bool selector_is_empty(const Node *selector)
{
    return node_member_count(node_get(selector, STR("matchLabels"))) == 0 &&
           node_item_count(node_get(selector, STR("matchExpressions"))) == 0;
}

static bool is_among(const Node *label, const Node *values)
{
    FOR_ITEMS (value, values)
        if (str_eq(node_string(value), node_string(label)))
            return true;
    return false;
}

bool selector_expression_matches(const Node *expression, const Node *labels)
{
    const Operator *op = operator_of(expression);
    const Node *label = node_get(labels, node_string(node_get(expression, STR("key"))));
    if (!op)
        return false;
    bool found = label && (!op->takes_values || is_among(label, node_get(expression, STR("values"))));
    return found != op->negates;
}

bool selector_matches(const Node *selector, const Node *labels)
{
    FOR_MEMBERS (wanted, node_get(selector, STR("matchLabels"))) {
        const Node *label = node_get(labels, member_name(wanted));
        if (!label || !str_eq(node_string(label), node_string(wanted->value)))
            return false;
    }
    FOR_ITEMS (expression, node_get(selector, STR("matchExpressions")))
        if (!selector_expression_matches(expression, labels))
            return false;
    return true;
}

static void check_expression(Findings *findings, const Field *expression)
{
    const Operator *op = operator_of(expression->node);
    const Field *values = FIELD(expression, "values");
    if (!op)
        cause_hint(findings, cause_invalid(findings, FIELD(expression, "operator"), "not a valid selector operator"),
                   "use In, NotIn, Exists or DoesNotExist");
    else if (op->takes_values && node_item_count(values->node) == 0)
        cause_required(findings, values, "must be specified when `operator` is 'In' or 'NotIn'");
    else if (!op->takes_values && node_item_count(values->node) > 0)
        cause_forbidden(findings, values, "may not be specified when `operator` is 'Exists' or 'DoesNotExist'");
    check_name(findings, FIELD(expression, "key"), NAME_QUALIFIED);
    if (findings_since(findings, RELEASE(1, 27)))
        FOR_ITEMS (value, values->node)
            check_name(findings, FIELD_ITEM(values, value_index), NAME_LABEL_VALUE);
}

bool check_selector(Findings *findings, const Field *selector)
{
    size_t before = findings->causes.len;
    check_labels(findings, FIELD(selector, "matchLabels"));
    const Field *expressions = FIELD(selector, "matchExpressions");
    FOR_ITEMS (expression, expressions->node)
        check_expression(findings, FIELD_ITEM(expressions, expression_index));
    return findings->causes.len == before;
}
