// Each line is the text of a --set flag. They apply in turn to the same values, in every form that reads no file.
#include "fuzz.h"
#include "render/chart/assignments.h"
#include "render/chart/values.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const AssignmentKind kinds[] = {ASSIGN_TYPED, ASSIGN_STRING, ASSIGN_JSON, ASSIGN_LITERAL};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        AUTO_ARENA Arena arena = {0};
        TmplMap *values = tmpl_map_new(&arena, 0);
        Str rest = {(const char *)data, size}, line;
        while (str_next(&rest, '\n', &line) && assignments_apply(&arena, line, kinds[i], values, NULL)) {
        }
        values_copy(&arena, values);
    }
    return 0;
}
