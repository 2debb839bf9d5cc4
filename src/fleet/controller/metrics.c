#include "fleet/controller/metrics.h"

#include "core/base/thread.h"
#include "core/gostd/strconv.h"

typedef struct {
    Str key;  // as it is written: name{label="value"}
    const Metric *metric;
    double value;
} Series;

static void add_label(Buf *out, const Metric *metric, size_t index, Str value)
{
    buf_printf(out, "%c%s=\"", index ? ',' : '{', metric->labels[index]);
    for (size_t i = 0; i < value.len; i++) {
        if (str_contains_byte(STR("\\\"\n"), value.ptr[i]))
            buf_add_byte(out, '\\');
        buf_add_byte(out, value.ptr[i] == '\n' ? 'n' : value.ptr[i]);
    }
    buf_add_byte(out, '"');
}

static void add_series_name(Buf *out, const Metric *metric, const Str *values)
{
    buf_add_c(out, metric->name);
    for (size_t i = 0; metric->labels[i]; i++)
        add_label(out, metric, i, values[i]);
    if (metric->labels[0])
        buf_add_byte(out, '}');
}

static void add_value(Buf *out, double value)
{
    buf_add_byte(out, ' ');
    strconv_add_float(out, value, 'g', -1, 64);
    buf_add_byte(out, '\n');
}

void metric_write_header(Buf *out, const Metric *metric)
{
    buf_printf(out, "# HELP %s %s\n# TYPE %s %s\n", metric->name, metric->help, metric->name, metric->type);
}

void metric_write_sample(Buf *out, const Metric *metric, const Str *values, double value)
{
    add_series_name(out, metric, values);
    add_value(out, value);
}

void counters_add(Counters *counters, const Metric *metric, const Str *values, double amount)
{
    AUTO_BUF Buf key = {0};
    add_series_name(&key, metric, values);
    LOCK_SCOPE(&counters->mutex);
    Series *series = table_get(&counters->series, buf_str(&key));
    if (!series) {
        series = table_thing_new(sizeof *series, buf_str(&key), 0);
        series->metric = metric;
        table_put(&counters->series, series);
    }
    series->value += amount;
}

void counters_forget(Counters *counters, const Metric *metric, Str first_value)
{
    AUTO_BUF Buf prefix = {0};
    buf_add_c(&prefix, metric->name);
    add_label(&prefix, metric, 0, first_value);
    LOCK_SCOPE(&counters->mutex);
    for (TableRange left; (left = table_with_prefix(&counters->series, buf_str(&prefix))).len;)
        free(table_remove(&counters->series, ((Series *)left.items[left.len - 1])->key));
}

void counters_write(Counters *counters, Buf *out)
{
    const Metric *previous = NULL;
    LOCK_SCOPE(&counters->mutex);
    FOR_EACH (item, &counters->series) {
        const Series *series = *item;
        if (series->metric != previous)
            metric_write_header(out, series->metric);
        previous = series->metric;
        buf_add(out, series->key);
        add_value(out, series->value);
    }
}

void counters_free(Counters *counters)
{
    FOR_EACH (series, &counters->series)
        free(*series);
    table_free(&counters->series);
}
