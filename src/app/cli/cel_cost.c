// muster cel cost
#include <inttypes.h>
#include <unistd.h>

#include "api/crd/pricing.h"
#include "api/crd/resource.h"
#include "api/kube/gvk.h"
#include "app/cli/cel_output.h"
#include "app/cli/cost_options.h"
#include "app/validate/objects.h"
#include "app/validate/old_objects.h"
#include "core/doc/json_write.h"
#include "lang/cel/cost.h"

enum { OUTPUT_TEXT, OUTPUT_JSON };
enum { DEAR_FRACTION = 10 };  // A rule that takes this part of its limit is told why.

// An estimate that started from no size at all stays near the top of its range.
#define UNBOUNDED (UINT64_MAX / 64)

typedef struct {
    StrList objects, old;
    Str target;
    int output;
    CostLimitSettings limits;
} Settings;

static const Option options[] = {
    {"object", 0, OPTION_LIST, offsetof(Settings, objects), "FILE", "also run the rules on these objects; repeats"},
    {"old", 0, OPTION_LIST, offsetof(Settings, old), "FILE",
     "what those objects replace, so that transition rules run"},
    {"target", 't', OPTION_TEXT, offsetof(Settings, target), "RELEASE",
     "the release to compile for (default " TARGET_DEFAULT ")"},
    {"output", 'o', OPTION_CHOICE, offsetof(Settings, output), "text|json", "how to print the result"},
    {.kind = OPTION_GROUP, .offset = offsetof(Settings, limits), .group = cost_limit_options},
    {0},
};

// What running an expression has cost; or, for a schema, what all its rules have for an object.
typedef struct {
    uint64_t runs, total, most;
} Spent;

typedef struct {
    Arena *arena;
    const Target *target;
    const Palette *palette;
    CrdFiles files;
    OldObjects old;
    StrList footnotes;
    Map spent;             // by the address of a RuleExpression or a CrdSchema
    uint64_t object_cost;  // of the object being run
    size_t objects_met;
    bool is_over;
    Buf out;
} Ledger;

// Actual costs

static const Spent *spent_by(const Ledger *ledger, const void *spender)
{
    return map_get(&ledger->spent, (Str){(const char *)&spender, sizeof spender});
}

static void spend(Ledger *ledger, const void *spender, uint64_t cost)
{
    Spent *spent = (Spent *)spent_by(ledger, spender);
    if (!spent) {
        Str key = str_copy(ledger->arena, (Str){(const char *)&spender, sizeof spender});
        spent = map_entry(ledger->arena, &ledger->spent, key)->value = ARENA_NEW(ledger->arena, Spent, 1);
    }
    *spent = (Spent){spent->runs + 1, cost_add(spent->total, cost), MAX(spent->most, cost)};
}

static void observe(void *context, const RuleExpression *expression, uint64_t cost)
{
    Ledger *ledger = context;
    spend(ledger, expression, cost);
    ledger->object_cost = cost_add(ledger->object_cost, cost);
}

static bool is_about_cost(const Cause *cause)
{
    return cause->kind == CAUSE_FORBIDDEN && (str_contains(cause->message, STR("exceeds budget")) ||
                                              str_contains(cause->message, STR("exceeding cost limit")));
}

// Its rules can be run, however dear they are.
static bool is_sound(const CrdFile *file)
{
    FOR_EACH (cause, &file->compiled->causes)
        if (!is_about_cost(cause))
            return false;
    return file->compiled->crd != NULL;
}

static void run_object(void *context, const Node *object)
{
    Ledger *ledger = context;
    Gvk gvk = gvk_of(object);
    FOR_EACH (file, &ledger->files) {
        const Crd *crd = file->compiled->crd;
        if (!crd || !str_eq(crd->group, gvk.group) || !str_eq(crd->kind, gvk.kind))
            continue;
        ledger->objects_met++;
        const CrdVersion *version = is_sound(file) ? crd_served_version(crd, gvk.version) : NULL;
        if (!version)
            continue;
        AUTO_ARENA Arena scratch = {0};
        Findings findings = {&scratch, ledger->target->kubernetes};
        ledger->object_cost = 0;
        resource_admit(&findings,
                       &(ResourceRequest){crd, version, object, old_objects_find(&scratch, &ledger->old, object),
                                          .watch = {.observe = observe, .context = ledger}});
        spend(ledger, version->schema, ledger->object_cost);
        if (findings.causes.len > 0)
            VEC_PUSH(ledger->arena, &ledger->footnotes,
                     str_format(ledger->arena,
                                "%.*s:%u is not valid, so some rules may not have run; muster validate says why",
                                STR_ARG(object->source->name), object->line));
    }
}

static bool run_objects(Ledger *ledger, const Settings *settings, Error *err)
{
    Inputs inputs = {0};
    if (!old_objects_load(&ledger->old, &settings->old, err) ||
        !inputs_open(ledger->arena, &inputs, &settings->objects, err) ||
        !objects_collect(&inputs, STR(""), run_object, ledger, err))
        return false;
    return settings->objects.len == 0 || ledger->objects_met > 0 ||
           error_set(err, "--object: no object is of a kind that was given");
}

// The lines of a bill

typedef struct {
    Str path;
    const char *keyword;
    const Price *price;
    const Spent *spent;
    bool is_over;
    StrList advice;
} Item;

typedef struct {
    const Crd *crd;
    const CrdSchema *schema;
    StrList versions;
    VEC(Item) items;
    const Spent *spent;
    bool is_over;
} Bill;

static Item item_of(const Ledger *ledger, const Bill *bill, const Price *price)
{
    const uint64_t *limits = bill->crd->limits.of;
    Item item = {structural_path(ledger->arena, price->schema),
                 price->expression == &price->rule->condition ? "rule" : "messageExpression", price,
                 spent_by(ledger, price->expression)};
    item.is_over = price->cost > limits[LIMIT_RULE] || (item.spent && item.spent->most > limits[LIMIT_CALL]);
    uint64_t allowance = price_allowance(price, bill->schema, bill->crd->limits);
    if (price->cost > MIN(allowance, limits[LIMIT_RULE] / DEAR_FRACTION))
        item.advice = price_advice_lines(ledger->arena, price, allowance);
    return item;
}

// False if there is no schema, or an earlier version has the same one.
static bool bill_of(Ledger *ledger, const Crd *crd, const CrdVersion *first, Bill *bill)
{
    *bill = (Bill){crd, first->schema, .spent = spent_by(ledger, first->schema)};
    FOR_EACH (version, &crd->versions) {
        if (!first->schema || (version->schema == first->schema && version < first))
            return false;
        if (version->schema == first->schema)
            VEC_PUSH(ledger->arena, &bill->versions, version->name);
    }
    bill->is_over = bill->schema->total_cost > crd->limits.of[LIMIT_SCHEMA] ||
                    (bill->spent && bill->spent->most > crd->limits.of[LIMIT_REQUEST]);
    ledger->is_over |= bill->is_over;
    FOR_EACH (price, &bill->schema->prices) {
        VEC_PUSH(ledger->arena, &bill->items, item_of(ledger, bill, price));
        ledger->is_over |= VEC_LAST(&bill->items).is_over;
    }
    return true;
}

static void add_problems(const Ledger *ledger, const CrdFile *file, StrList *problems)
{
    FOR_EACH (cause, &file->compiled->causes)
        if (!is_about_cost(cause))
            VEC_PUSH(ledger->arena, problems, crd_file_problem(ledger->arena, file, cause));
}

static double share_of(uint64_t cost, uint64_t limit)
{
    return (double)cost / (double)MAX(limit, (uint64_t)1);
}

// Text

static void write_share(Ledger *ledger, uint64_t cost, uint64_t limit)
{
    double share = share_of(cost, limit);
    if (cost <= limit)
        buf_printf(&ledger->out, "%" PRIu64 ", %.1f%% of the limit\n", cost, share * 100);
    else if (cost > UNBOUNDED)
        buf_printf(&ledger->out, "%sunbounded%s\n", ledger->palette->red, ledger->palette->reset);
    else
        buf_printf(&ledger->out, "%" PRIu64 ", %sover: %.1f times the limit%s\n", cost, ledger->palette->red, share,
                   ledger->palette->reset);
}

static void write_lines(Ledger *ledger, const char *lead, const StrList *lines)
{
    FOR_EACH (line, lines) {
        buf_add_c(&ledger->out, lead);
        terminal_add_lines(&ledger->out, *line);
        buf_add_byte(&ledger->out, '\n');
    }
}

static void write_item(Ledger *ledger, const Bill *bill, const Item *item)
{
    Buf *out = &ledger->out;
    const Price *price = item->price;
    buf_add_c(out, "  ");
    terminal_add_text(out, item->path.len > 0 ? item->path : STR("(root)"));
    buf_printf(out, ", line %u, %s: ", price->rule->node->line, item->keyword);
    Str text = str_replace_all(ledger->arena, str_trim_space(price->expression->text), STR("\n"), STR("\n      "));
    cel_output_highlighted(out, ledger->palette, text);
    buf_add_c(out, "\n    estimate ");
    if (price->cost <= UNBOUNDED)
        buf_printf(out, "%" PRIu64 " x cardinality %" PRIu64 " = ", price->expression->estimate.cost.max,
                   price->cardinality);
    write_share(ledger, price->cost, bill->crd->limits.of[LIMIT_RULE]);
    write_lines(ledger, "    why: ", &item->advice);
    if (item->spent) {
        buf_printf(out, "    actual %" PRIu64 " in %" PRIu64 " run%s; the dearest cost ", item->spent->total,
                   item->spent->runs, item->spent->runs == 1 ? "" : "s");
        write_share(ledger, item->spent->most, bill->crd->limits.of[LIMIT_CALL]);
    }
}

static void write_bill(Ledger *ledger, const Bill *bill)
{
    Buf *out = &ledger->out;
    buf_add_c(out, ledger->palette->bold);
    terminal_add_text(out,
                      str_format(ledger->arena, "%.*s %s", STR_ARG(bill->crd->name),
                                 str_join(ledger->arena, bill->versions.items, bill->versions.len, STR(", ")).ptr));
    buf_printf(out, "%s\n", ledger->palette->reset);
    FOR_EACH (item, &bill->items)
        write_item(ledger, bill, item);
    buf_add_c(out, "  total estimate ");
    write_share(ledger, bill->schema->total_cost, bill->crd->limits.of[LIMIT_SCHEMA]);
    if (bill->spent) {
        buf_add_c(out, "  the dearest object cost ");
        write_share(ledger, bill->spent->most, bill->crd->limits.of[LIMIT_REQUEST]);
    }
}

// JSON

static void add_strings(Buf *out, const char *key, const StrList *strings)
{
    buf_printf(out, ",\"%s\":[", key);
    FOR_EACH (string, strings) {
        buf_add_c(out, string > strings->items ? "," : "");
        json_add_string(out, *string, JSON_COMPACT);
    }
    buf_add_byte(out, ']');
}

static void add_cost(Buf *out, uint64_t cost, uint64_t limit, bool is_over, const Spent *spent)
{
    buf_printf(out, ",\"cost\":%" PRIu64 ",\"limit\":%" PRIu64 ",\"share\":%g,\"over\":%s", cost, limit,
               share_of(cost, limit), is_over ? "true" : "false");
    if (spent)
        buf_printf(out, ",\"actual\":{\"runs\":%" PRIu64 ",\"total\":%" PRIu64 ",\"most\":%" PRIu64 "}", spent->runs,
                   spent->total, spent->most);
}

static void add_bill(Ledger *ledger, const Bill *bill)
{
    Buf *out = &ledger->out;
    buf_add_c(out, out->ptr[out->len - 1] == '[' ? "{\"crd\":" : ",{\"crd\":");
    json_add_string(out, bill->crd->name, JSON_COMPACT);
    add_strings(out, "versions", &bill->versions);
    add_cost(out, bill->schema->total_cost, bill->crd->limits.of[LIMIT_SCHEMA], bill->is_over, bill->spent);
    buf_add_c(out, ",\"rules\":[");
    FOR_EACH (item, &bill->items) {
        const Price *price = item->price;
        buf_add_c(out, item > bill->items.items ? ",{\"path\":" : "{\"path\":");
        json_add_string(out, item->path, JSON_COMPACT);
        buf_printf(out, ",\"line\":%u,\"%s\":", price->rule->node->line, item->keyword);
        json_add_string(out, price->expression->text, JSON_COMPACT);
        buf_printf(out, ",\"estimate\":%" PRIu64 ",\"cardinality\":%" PRIu64, price->expression->estimate.cost.max,
                   price->cardinality);
        add_cost(out, price->cost, bill->crd->limits.of[LIMIT_RULE], item->is_over, item->spent);
        add_strings(out, "why", &item->advice);
        buf_add_byte(out, '}');
    }
    buf_add_c(out, "]}");
}

static void write_ledger(Ledger *ledger, bool as_json)
{
    StrList problems = {0};
    buf_add_c(&ledger->out, as_json ? "{\"schemas\":[" : "");
    FOR_EACH (file, &ledger->files) {
        add_problems(ledger, file, &problems);
        const Crd *crd = file->compiled->crd;
        Bill bill;
        for (size_t i = 0; crd && i < crd->versions.len; i++)
            if (bill_of(ledger, crd, &crd->versions.items[i], &bill))
                (as_json ? add_bill : write_bill)(ledger, &bill);
    }
    ledger->is_over |= problems.len > 0;
    if (as_json) {
        buf_add_byte(&ledger->out, ']');
        add_strings(&ledger->out, "errors", &problems);
        add_strings(&ledger->out, "notes", &ledger->footnotes);
        buf_add_c(&ledger->out, "}\n");
    } else {
        write_lines(ledger, "error: ", &problems);
        write_lines(ledger, "note: ", &ledger->footnotes);
    }
}

static int run(Invocation *call)
{
    Settings settings = {.target = STR(TARGET_DEFAULT)};
    if (!options_parse(call, &settings))
        return call->exit_code;
    if (call->operands.len == 0)
        return command_usage_error(call, "name a file or folder of CustomResourceDefinitions");
    Arena *arena = call->arena;
    Error err;
    Ledger ledger = {arena, target_open(arena, settings.target, &err), terminal_palette(STDOUT_FILENO),
                     .old.arena = arena, .out.arena = arena};
    CrdSettings crd_settings = {ledger.target};
    if (!ledger.target ||
        !cost_limits_read(arena, &settings.limits, &crd_settings.limit_changes, &ledger.footnotes, &err) ||
        !crd_files_load(arena, &call->operands, &crd_settings, &ledger.files, &err) ||
        !run_objects(&ledger, &settings, &err))
        return command_fail(call, "%s", err.message);
    write_ledger(&ledger, settings.output == OUTPUT_JSON);
    return command_print(call, buf_str(&ledger.out), ledger.is_over ? EXIT_FINDINGS : EXIT_OK);
}

const Command cel_cost_command = {
    .name = "cost",
    .summary = "price the rules of CustomResourceDefinitions",
    .operands = "CRD...",
    .description =
        "Gives each rule's estimated cost as the API server counts it, and for a dear rule says which bounds\n"
        "would bring it down. Exits 1 if anything is over a limit, or the CRD is refused for another reason.",
    .examples = "muster cel cost crds/\n"
                "muster cel cost crd.yaml --object largest.yaml -o json",
    .options = options,
    .run = run,
};
