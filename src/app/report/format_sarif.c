// SARIF 2.1.0, as GitHub code scanning takes it: a result for each finding, with a rule, a level and a region.
#include "app/report/report.h"
#include "core/base/ascii.h"
#include "core/base/path.h"
#include "core/doc/json_write.h"
#include "version.h"

static const CauseInfo warning_rule = {.rule = "server-warning", .summary = "The API server would warn"};
static const CauseInfo note_rule = {.rule = "note", .summary = "Advice from muster"};
static const CauseInfo skipped_rule = {.rule = "not-checked", .summary = "The object was not checked"};

static void add_rule(Buf *out, const CauseInfo *rule, const char *level)
{
    buf_printf(out, "\n{\"id\":\"%s\",\"shortDescription\":{\"text\":\"%s\"},", rule->rule, rule->summary);
    buf_printf(out, "\"fullDescription\":{\"text\":\"%s.\"},\"help\":{\"text\":\"%s.\"},", rule->summary,
               rule->summary);
    buf_printf(out, "\"defaultConfiguration\":{\"level\":\"%s\"}}", level);
}

static void begin(Report *report, Buf *out)
{
    (void)report;
    buf_add_c(out, "{\"$schema\":\"https://json.schemastore.org/sarif-2.1.0.json\",\"version\":\"2.1.0\",\"runs\":[{"
                   "\"tool\":{\"driver\":{\"name\":\"muster\",\"semanticVersion\":\"" MUSTER_VERSION "\",\"rules\":[");
    for (CauseKind kind = 0; kind < CAUSE_KIND_COUNT; kind++) {
        add_rule(out, cause_info(kind), "error");
        buf_add_byte(out, ',');
    }
    add_rule(out, &warning_rule, "warning");
    buf_add_byte(out, ',');
    add_rule(out, &note_rule, "note");
    buf_add_byte(out, ',');
    add_rule(out, &skipped_rule, "note");
    buf_add_c(out, "\n]}},\"columnKind\":\"unicodeCodePoints\",\"results\":[");
}

static void add_uri(Buf *out, Str path)
{
    buf_add_c(out, path_is_absolute(path) ? "\"file://" : "\"");
    path = str_trim_prefix(path, STR("./"));
    for (size_t i = 0; i < path.len; i++) {
        if (ascii_is_alnum(path.ptr[i]) || str_contains_byte(STR("/-._~"), path.ptr[i]))
            buf_add_byte(out, path.ptr[i]);
        else
            buf_printf(out, "%%%02X", (unsigned char)path.ptr[i]);
    }
    buf_add_byte(out, '"');
}

// In a SARIF message, [text](target) is a link. A backslash makes the bracket text.
static Str without_links(Arena *arena, Str message)
{
    return str_replace_all(arena, message, STR("]("), STR("\\]("));
}

static void add_finding(ReportPart *part, const CauseInfo *rule, const char *level, Str message, Place place)
{
    Buf *out = &part->text;
    buf_printf(out, ",\n{\"ruleId\":\"%s\",\"level\":\"%s\",\"message\":{\"text\":", rule->rule, level);
    json_add_string(out, without_links(&part->arena, message), JSON_COMPACT);
    buf_add_c(out, "},\"locations\":[{\"physicalLocation\":{\"artifactLocation\":{\"uri\":");
    add_uri(out, place.file);
    buf_printf(out, "},\"region\":{\"startLine\":%u,\"startColumn\":%u}}}]}", MAX(place.line, 1), MAX(place.column, 1));
}

static void add_remark(const Report *report, ReportPart *part, const Result *result, const CauseInfo *rule,
                       const Remark *remark)
{
    add_finding(part, rule, rule == &warning_rule ? "warning" : "note",
                remark_paragraph(&part->arena, report, result, remark), result_place(result, remark->position));
}

static void add_result(const Report *report, ReportPart *part, const Result *result)
{
    FOR_EACH (cause, &result->causes)
        add_finding(part, cause_info(cause->kind), "error", cause_paragraph(&part->arena, report, result, cause),
                    result_place(result, cause->position));
    FOR_EACH (warning, &result->warnings)
        add_remark(report, part, result, &warning_rule, warning);
    FOR_EACH (note, &result->notes)
        add_remark(report, part, result, &note_rule, note);
    if (result->status == STATUS_SKIPPED)
        add_remark(report, part, result, &skipped_rule, &(Remark){result->skip_reason});
}

static void end(Report *report, Buf *out)
{
    (void)report;
    buf_add_c(out, "\n]}]}\n");
}

const ReportFormat report_sarif = {begin, add_result, report_commit_comma_separated, end};
