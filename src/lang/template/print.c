#include "lang/template/print.h"

#include <inttypes.h>

#include "core/base/ascii.h"
#include "core/gostd/fmt.h"
#include "core/gostd/strconv.h"

enum { WIDEST_FIELD = 1000000 };

typedef struct {
    Buf *out;
    size_t start;  // where our text begins in `out`
    FmtSpec spec;
    bool is_plain;     // just %v
    bool go_syntax;    // %#v
    bool field_names;  // %+v
} Printer;

static bool print_value(Printer *p, TmplValue value, size_t depth);

static bool has_room(const Printer *p)
{
    return p->out->len - p->start <= TMPL_TEXT_LIMIT;
}

static void print_verb_fault(Printer *p, const char *fault)
{
    buf_add_c(p->out, "%!");
    buf_add_rune(p->out, p->spec.verb);
    buf_add_c(p->out, fault);
}

static bool print_with_verb(const Printer *p, Rune verb, TmplValue value, size_t depth)
{
    Printer other = *p;
    other.spec.verb = verb;
    return print_value(&other, value, depth);
}

static bool print_wrong_verb(Printer *p, TmplValue value, size_t depth)
{
    print_verb_fault(p, "(");
    if (!tmpl_is_nothing(value))
        buf_printf(p->out, "%s=", tmpl_type_name(value));
    bool printed = print_with_verb(p, 'v', value, depth);
    buf_add_byte(p->out, ')');
    return printed;
}

static bool print_text(Printer *p, Str text)
{
    FmtSpec spec = p->spec;
    spec.verb = p->go_syntax ? 'q' : spec.verb;
    return fmt_add_string(p->out, &spec, text);
}

static bool print_natural(Printer *p, uint64_t natural)
{
    FmtSpec spec = p->spec;
    if (p->go_syntax) {
        spec.verb = 'x';
        spec.sharp = true;
    }
    return fmt_add_uint(p->out, &spec, natural);
}

static bool print_by_method(Printer *p, TmplValue value)
{
    AUTO_BUF Buf text = {0};
    value.type->add_string(&text, value);
    return fmt_add_string(p->out, &p->spec, buf_str(&text));
}

// Under %#v every collection is its type and braces.
static void print_opening(Printer *p, TmplValue value, const char *usual)
{
    if (p->go_syntax)
        buf_printf(p->out, "%s{",
                   value.type == &tmpl_bytes_type ? "[]byte" : value.type->name + tmpl_is_pointer(value));
    else
        buf_add_c(p->out, usual);
}

static void print_separator(Printer *p, size_t index)
{
    if (index > 0)
        buf_add_c(p->out, p->go_syntax ? ", " : " ");
}

static bool print_list(Printer *p, TmplValue list, size_t depth)
{
    print_opening(p, list, "[");
    for (size_t i = 0; i < tmpl_length(list); i++) {
        print_separator(p, i);
        if (!print_value(p, tmpl_item(list, i), depth + 1))
            return false;
    }
    buf_add_byte(p->out, p->go_syntax ? '}' : ']');
    return true;
}

// Some charts print their whole context by mistake, and with it every byte of every file.
static bool print_bytes_as_numbers(Printer *p, Str bytes)
{
    char *start = buf_reserve(p->out, 4 * bytes.len + 2), *at = start;
    *at++ = '[';
    for (size_t i = 0; i < bytes.len; i++) {
        unsigned byte = (unsigned char)bytes.ptr[i];
        *at = '0' + byte / 100;
        at += byte >= 100;
        *at = '0' + byte / 10 % 10;
        at += byte >= 10;
        *at++ = '0' + byte % 10;
        *at++ = ' ';
    }
    at -= bytes.len > 0;
    *at++ = ']';
    p->out->len += (size_t)(at - start);
    return true;
}

static bool print_map(Printer *p, TmplValue map, size_t depth)
{
    AUTO_ARENA Arena scratch = {0};
    const TmplEntry *entries = tmpl_map_sorted(&scratch, map.map);
    print_opening(p, map, "map[");
    for (size_t i = 0; i < tmpl_length(map); i++) {
        print_separator(p, i);
        print_value(p, tmpl_string(entries[i].key), depth + 1);
        buf_add_byte(p->out, ':');
        if (!print_value(p, entries[i].value, depth + 1))
            return false;
    }
    buf_add_byte(p->out, p->go_syntax ? '}' : ']');
    return true;
}

static bool print_fields(Printer *p, TmplValue value, size_t depth)
{
    print_opening(p, value, "{");
    for (size_t i = 0, count = tmpl_field_count(value.type); i < count; i++) {
        print_separator(p, i);
        if (p->go_syntax || p->field_names)
            buf_printf(p->out, "%s:", value.type->fields[i].name);
        if (!print_value(p, value.fields[i], depth + 1))
            return false;
    }
    buf_add_byte(p->out, '}');
    return true;
}

static bool print_struct(Printer *p, TmplValue value, size_t depth)
{
    if (!tmpl_is_pointer(value))
        return print_fields(p, value, depth);
    if (!value.fields) {
        buf_add_c(p->out, "<nil>");
        return true;
    }
    buf_add_byte(p->out, '&');  // Go shows an inner pointer as its address, which we cannot match.
    return print_fields(p, value, depth);
}

// False if the verb does not suit the value.
static bool print_scalar(Printer *p, TmplValue value)
{
    switch (tmpl_kind(value)) {
    case TMPL_BOOL:
        return fmt_add_bool(p->out, &p->spec, value.boolean);
    case TMPL_INT:
        return fmt_add_int(p->out, &p->spec, value.integer);
    case TMPL_UINT:
        return print_natural(p, value.natural);
    case TMPL_FLOAT:
        return fmt_add_float(p->out, &p->spec, value.number);
    case TMPL_STRING:
        return print_text(p, value.string);
    case TMPL_OBJECT:
        return false;
    default:
        if (p->spec.verb == 'v')
            fmt_add_padded(p->out, &p->spec, STR("<nil>"));
        return p->spec.verb == 'v';
    }
}

static bool print_value(Printer *p, TmplValue value, size_t depth)
{
    if (depth > TMPL_VALUE_DEPTH_LIMIT || !has_room(p))
        return false;
    if (tmpl_is_nothing(value) && depth > 0) {
        buf_add_c(p->out, p->go_syntax ? "interface {}(nil)" : "<nil>");
        return true;
    }
    if (value.type && value.type->add_string && !value.type->string_needs_pointer && print_by_method(p, value))
        return true;

    TmplKind kind = tmpl_kind(value);
    if (p->go_syntax && ((kind == TMPL_LIST && !value.list.items) || (kind == TMPL_MAP && !value.map))) {
        buf_printf(p->out, "%s(nil)", value.type->name);
        return true;
    }
    switch (kind) {
    case TMPL_BYTES:
        if (p->is_plain)
            return print_bytes_as_numbers(p, value.string);
        return (p->spec.verb != 'v' && print_text(p, value.string)) || print_list(p, value, depth);
    case TMPL_LIST:
        return print_list(p, value, depth);
    case TMPL_MAP:
        return print_map(p, value, depth);
    case TMPL_STRUCT:
        return print_struct(p, value, depth);
    default:
        return print_scalar(p, value) || print_wrong_verb(p, value, depth);
    }
}

static Printer printer_new(Buf *out)
{
    return (Printer){out, out->len, {.verb = 'v'}, .is_plain = true};
}

bool tmpl_print(Buf *out, TmplValue value)
{
    if (value.type == &tmpl_string_type) {
        buf_add(out, value.string);
        return true;
    }
    Printer p = printer_new(out);
    return print_value(&p, value, 0);
}

bool tmpl_print_result(Buf *out, TmplValue value)
{
    Printer p = printer_new(out);
    if (tmpl_is_nothing(value))
        buf_add_c(out, "<no value>");
    else if (value.type->add_string)
        value.type->add_string(out, value);
    else if (tmpl_kind(value) == TMPL_STRUCT && value.fields)
        return print_fields(&p, value, 0);
    else
        return tmpl_print(out, value);
    return true;
}

static bool print_all(Buf *out, const TmplValue *values, size_t count, bool always_spaced)
{
    Printer p = printer_new(out);
    for (size_t i = 0; i < count; i++) {
        if (i > 0 &&
            (always_spaced || (tmpl_kind(values[i - 1]) != TMPL_STRING && tmpl_kind(values[i]) != TMPL_STRING)))
            buf_add_byte(out, ' ');
        if (!print_value(&p, values[i], 0))
            return false;
    }
    return true;
}

bool tmpl_sprint(Buf *out, const TmplValue *values, size_t count)
{
    return print_all(out, values, count, false);
}

bool tmpl_sprintln(Buf *out, const TmplValue *values, size_t count)
{
    bool printed = print_all(out, values, count, true);
    buf_add_byte(out, '\n');
    return printed;
}

// The reading of a format, and which value is next.
typedef struct {
    Printer printer;
    Str rest;
    const TmplValue *values;
    size_t count, next;
    bool reordered;  // some directive has an index, so values that are left over are no mistake
    bool bad_index;  // in this directive
} Formatter;

static bool take(Formatter *f, char c)
{
    if (f->rest.len == 0 || f->rest.ptr[0] != c)
        return false;
    f->rest = str_skip(f->rest, 1);
    return true;
}

// A number that is too large swallows the rest of the text.
static bool take_number(Str *text, size_t *number)
{
    size_t length = 0;
    for (*number = 0; length < text->len && ascii_is_digit(text->ptr[length]); length++) {
        if (*number > WIDEST_FIELD) {
            *text = str_skip(*text, text->len);
            *number = 0;
            return false;
        }
        *number = *number * 10 + (size_t)(text->ptr[length] - '0');
    }
    *text = str_skip(*text, length);
    return length > 0;
}

// "[2]" makes the second value the next. True if there was a well-formed index.
static bool take_index(Formatter *f)
{
    if (!take(f, '['))
        return false;
    f->reordered = true;
    Str inside, after;
    size_t position = 0;
    bool closed = f->rest.len >= 2 && str_cut(f->rest, ']', &inside, &after);
    bool well_formed = closed && take_number(&inside, &position) && inside.len == 0;
    if (closed)
        f->rest = after;
    if (well_formed && position >= 1 && position <= f->count)
        f->next = position - 1;
    else
        f->bad_index = true;
    return well_formed;
}

// The value that a "*" stands for.
static bool take_star_value(Formatter *f, int64_t *number)
{
    *number = 0;
    if (f->next >= f->count)
        return false;
    TmplValue value = f->values[f->next++];
    bool is_integer = tmpl_kind(value) == TMPL_INT || (tmpl_kind(value) == TMPL_UINT && value.integer >= 0);
    if (!is_integer || value.integer > WIDEST_FIELD || value.integer < -WIDEST_FIELD)
        return false;
    *number = value.integer;
    return true;
}

static void take_flags(Formatter *f, FmtSpec *spec)
{
    for (;;) {
        if (take(f, '#'))
            spec->sharp = true;
        else if (take(f, '0'))
            spec->zero = true;
        else if (take(f, '+'))
            spec->plus = true;
        else if (take(f, '-'))
            spec->minus = true;
        else if (take(f, ' '))
            spec->space = true;
        else
            return;
    }
}

// This and the next return whether they ended with an index.
static bool take_width(Formatter *f, FmtSpec *spec)
{
    bool indexed = take_index(f);
    if (!take(f, '*')) {
        f->bad_index |= take_number(&f->rest, &spec->width) && indexed;
        return indexed;
    }
    int64_t width;
    if (!take_star_value(f, &width))
        buf_add_c(f->printer.out, "%!(BADWIDTH)");
    spec->minus |= width < 0;
    spec->width = (size_t)imaxabs(width);
    return false;
}

static bool take_precision(Formatter *f, FmtSpec *spec)
{
    bool indexed = take_index(f);
    if (!take(f, '*')) {
        take_number(&f->rest, &spec->precision);
        spec->has_precision = true;
        return indexed;
    }
    int64_t precision;
    spec->has_precision = take_star_value(f, &precision) && precision >= 0;
    spec->precision = (size_t)MAX(precision, 0);
    if (!spec->has_precision)
        buf_add_c(f->printer.out, "%!(BADPREC)");
    return false;
}

// Reads what follows a "%". False if the format ends before the verb.
static bool take_directive(Formatter *f, FmtSpec *spec)
{
    *spec = (FmtSpec){0};
    f->bad_index = false;
    take_flags(f, spec);
    bool indexed = take_width(f, spec);
    if (f->rest.len > 1 && take(f, '.')) {
        f->bad_index |= indexed;
        indexed = take_precision(f, spec);
    }
    if (!indexed)
        take_index(f);
    return utf8_next(&f->rest, &spec->verb);
}

static bool print_argument(Printer *p, TmplValue value)
{
    p->is_plain = false;
    p->go_syntax = p->spec.verb == 'v' && p->spec.sharp;
    p->field_names = p->spec.verb == 'v' && p->spec.plus;
    if (p->spec.verb == 'v')
        p->spec.sharp = p->spec.plus = false;
    if (p->spec.verb == 'T')
        return print_with_verb(p, 's', tmpl_string(str_from(tmpl_type_name(value))), 0);
    if (p->spec.verb == 'p' || p->spec.verb == 'w')
        return print_wrong_verb(p, value, 0);
    return print_value(p, value, 0);
}

static bool print_left_over(const Formatter *f)
{
    Printer p = {f->printer.out, f->printer.start, {.verb = 'v'}};
    buf_add_c(p.out, "%!(EXTRA ");
    for (size_t i = f->next; i < f->count; i++) {
        buf_add_c(p.out, i > f->next ? ", " : "");
        if (!tmpl_is_nothing(f->values[i]))
            buf_printf(p.out, "%s=", tmpl_type_name(f->values[i]));
        if (!print_value(&p, f->values[i], 0))
            return false;
    }
    buf_add_byte(p.out, ')');
    return true;
}

bool tmpl_sprintf(Buf *out, Str format, const TmplValue *values, size_t count)
{
    Formatter f = {printer_new(out), format, values, count};
    Printer *p = &f.printer;
    for (;;) {
        Str literal;
        bool has_directive = str_cut(f.rest, '%', &literal, &f.rest);
        buf_add(out, literal);
        if (!has_directive)
            break;
        if (!take_directive(&f, &p->spec)) {
            buf_add_c(out, "%!(NOVERB)");
            break;
        }
        if (p->spec.verb == '%')
            buf_add_byte(out, '%');
        else if (f.bad_index)
            print_verb_fault(p, "(BADINDEX)");
        else if (f.next >= count)
            print_verb_fault(p, "(MISSING)");
        else if (!print_argument(p, values[f.next++]))
            return false;
    }
    return f.reordered || f.next >= count || print_left_over(&f);
}
