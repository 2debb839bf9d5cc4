// The input is a template. If it parses, it is also executed, with Helm's functions.
#include "fuzz.h"
#include "render/chart/functions.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_ARENA Arena arena = {0};
    TmplSet *set = helm_template_set(&arena);
    HelmContext context = {0};
    TmplRun *run = tmpl_run_new(&arena, set, &context);
    run->traces = size % 2;
    run->steps = TMPL_STEP_LIMIT - 20000;  // Too few for a long loop, or for making a key.

    TmplMap *dot = tmpl_map_new(&arena, 0);
    tmpl_map_set(&arena, dot, STR("self"), tmpl_map(dot));
    tmpl_map_set(&arena, dot, STR("text"), tmpl_string((Str){(const char *)data, size}));
    Str output;
    if (!tmpl_execute_text(run, STR("t"), (Str){(const char *)data, size}, tmpl_map(dot), &output) &&
        run->error.frames.len < 100)
        tmpl_error_text(&arena, &run->error);
    return 0;
}
