// The replicas as the hub would write them. Findings and notes go to stderr.
#include <unistd.h>

#include "app/plan/output.h"
#include "core/doc/json_write.h"
#include "core/doc/yaml_write.h"

static void add_replica(PlanOutput *output, const PlanPolicy *policy, const PlanReplica *replica)
{
    const Node *object = plan_replica_object(&output->scratch, output->plan, policy, replica);
    buf_add_c(&output->text, "---\n");
    if (!yaml_write(&output->text, object, (YamlWriteOptions){0}, NULL)) {  // JSON is YAML too.
        json_add(&output->text, object, JSON_INDENT);
        buf_add_byte(&output->text, '\n');
    }
    plan_output_pause(output);
}

void plan_write_yaml(PlanOutput *output)
{
    const Plan *plan = output->plan;
    FOR_EACH (policy, &plan->policies)
        FOR_EACH (replica, &(*policy)->replicas)
            if (replica->change != PLAN_REMOVED && (replica->change != PLAN_SAME || plan->since.len == 0) &&
                !output->failed)
                add_replica(output, *policy, replica);

    Buf remarks = {.arena = &output->scratch};
    output->palette = terminal_palette(STDERR_FILENO);
    plan_output_findings(output, &report_text, &remarks);
    FOR_EACH (note, &plan->notes) {
        buf_add_c(&remarks, "Note: ");
        terminal_add_text(&remarks, *note);
        buf_add_byte(&remarks, '\n');
    }
    terminal_write_diagnostic(buf_str(&remarks));
}
