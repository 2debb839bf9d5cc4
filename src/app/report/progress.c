#include "app/report/progress.h"

#include <unistd.h>

#include "core/base/clock.h"

enum { FIRST_DELAY = 500, INTERVAL = 100 };

Progress progress_start(void)
{
    bool enabled = isatty(STDERR_FILENO) && !str_is(str_from(getenv("TERM")), "dumb");
    return (Progress){.enabled = enabled, .next_update = clock_ms() + FIRST_DELAY};
}

void progress_clear(Progress *progress)
{
    if (progress->shown)
        terminal_write_diagnostic(STR("\r\033[K"));
    progress->shown = false;
}

void progress_update(Progress *progress, Report *report)
{
    if (!progress->enabled || clock_ms() < progress->next_update)
        return;
    progress_clear(progress);
    report_flush(report);
    AUTO_BUF Buf line = {0};
    buf_printf(&line, "Checked %zu objects in %zu files...", tally_total(&report->tally), report->tally.files);
    terminal_write_diagnostic(buf_str(&line));
    progress->shown = true;
    progress->next_update = clock_ms() + INTERVAL;
}
