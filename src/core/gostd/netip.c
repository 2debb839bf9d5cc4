#include "core/gostd/netip.h"
#include "core/base/ascii.h"

#include "core/gostd/strconv.h"

typedef struct {
    bool sloppy;
    const char *problem;
    Str at;  // the text from the problem on, where Go shows it
} AddrReader;

static bool fail(AddrReader *reader, const char *problem, Str at)
{
    reader->problem = problem;
    reader->at = at;
    return false;
}

static bool read_v4(AddrReader *reader, Str text, uint8_t out[static 4])
{
    int field = 0, value = 0, digits = 0;
    for (size_t i = 0; i < text.len; i++) {
        if (ascii_is_digit(text.ptr[i])) {
            if (digits == 1 && value == 0 && !reader->sloppy)
                return fail(reader, "IPv4 field has octet with leading zero", STR(""));
            value = value * 10 + (text.ptr[i] - '0');
            digits++;
            if (value > 255)
                return fail(reader, "IPv4 field has value >255", STR(""));
            continue;
        }
        if (text.ptr[i] != '.')
            return fail(reader, "unexpected character", str_skip(text, i));
        if (digits == 0 || i + 1 == text.len)
            return fail(reader, "IPv4 field must have at least one digit", str_skip(text, i));
        if (field == 3)
            return fail(reader, "IPv4 address too long", STR(""));
        out[field++] = (uint8_t)value;
        value = digits = 0;
    }
    out[3] = (uint8_t)value;
    return field == 3 || fail(reader, "IPv4 address too short", STR(""));
}

// The bytes of an IPv6 address as they are read, before "::" is widened.
typedef struct {
    uint8_t *bytes;
    int count;
    int gap;  // where "::" stood, or -1
} Groups;

static bool read_embedded_v4(AddrReader *reader, Str *text, Groups *groups)
{
    if (groups->gap < 0 && groups->count != 12)
        return fail(reader, "embedded IPv4 address must replace the final 2 fields of the address", *text);
    if (groups->count > 12)
        return fail(reader, "too many hex fields to fit an embedded IPv4 at the end of the address", *text);
    if (!read_v4(reader, *text, groups->bytes + groups->count))
        return false;
    groups->count += 4;
    *text = STR("");
    return true;
}

static bool read_group(AddrReader *reader, Str *text, Groups *groups)
{
    size_t digits = 0;
    unsigned value = 0;
    for (; digits < text->len && ascii_hex_value(text->ptr[digits]) >= 0; digits++) {
        value = value << 4 | (unsigned)ascii_hex_value(text->ptr[digits]);
        if (value > 0xFFFF || (digits == 4 && !reader->sloppy))
            return fail(reader, "each group must have 4 or less digits", *text);
    }
    if (digits == 0)
        return fail(reader, "each colon-separated field must have at least one digit", *text);
    if (digits < text->len && text->ptr[digits] == '.')
        return read_embedded_v4(reader, text, groups);
    groups->bytes[groups->count++] = (uint8_t)(value >> 8);
    groups->bytes[groups->count++] = (uint8_t)value;
    *text = str_skip(*text, digits);
    return true;
}

static bool read_separator(AddrReader *reader, Str *text, Groups *groups)
{
    if (text->ptr[0] != ':')
        return fail(reader, "unexpected character, want colon", *text);
    if (text->len == 1)
        return fail(reader, "colon must be followed by more characters", *text);
    *text = str_skip(*text, 1);
    if (text->ptr[0] != ':')
        return true;
    if (groups->gap >= 0)
        return fail(reader, "multiple :: in address", *text);
    groups->gap = groups->count;
    *text = str_skip(*text, 1);
    return true;
}

static bool read_v6(AddrReader *reader, Str text, IpAddr *out)
{
    if (str_cut(text, '%', &text, &out->zone) && (out->zone.len == 0 || reader->sloppy))
        return fail(reader, "zone must be a non-empty string", STR(""));
    Groups groups = {.bytes = out->bytes, .gap = -1};
    if (str_has_prefix(text, STR("::"))) {
        groups.gap = 0;
        text = str_skip(text, 2);
    }
    while (text.len > 0 && groups.count < 16) {
        if (!read_group(reader, &text, &groups))
            return false;
        if (text.len > 0 && !read_separator(reader, &text, &groups))
            return false;
    }
    if (text.len > 0)
        return fail(reader, "trailing garbage after address", text);
    if (groups.gap < 0)
        return groups.count == 16 || fail(reader, "address string too short", STR(""));
    if (groups.count == 16)
        return fail(reader, "the :: must expand to at least one field of zeros", STR(""));

    size_t tail = (size_t)(groups.count - groups.gap);
    memmove(out->bytes + 16 - tail, out->bytes + groups.gap, tail);
    memset(out->bytes + groups.gap, 0, (size_t)(16 - groups.count));
    return true;
}

static bool read_addr(AddrReader *reader, Str text, IpAddr *out)
{
    for (size_t i = 0; i < text.len; i++) {
        switch (text.ptr[i]) {
        case '.':
            *out = (IpAddr){.size = 4};
            return read_v4(reader, text, out->bytes);
        case ':':
            *out = (IpAddr){.size = 16};
            return read_v6(reader, text, out);
        case '%':
            return fail(reader, "missing IPv6 address", STR(""));
        default:
            break;
        }
    }
    return fail(reader, "unable to parse IP", STR(""));
}

bool ip_parse(Str text, IpAddr *out, Error *err)
{
    AddrReader reader = {0};
    if (read_addr(&reader, text, out))
        return true;
    AUTO_ARENA Arena scratch = {0};
    if (reader.at.len > 0)
        error_set(err, "%s (at %s)", reader.problem, strconv_quote(&scratch, reader.at));
    else
        error_set(err, "%s", reader.problem);
    return error_wrap(err, "ParseAddr(%s)", strconv_quote(&scratch, text));
}

bool ip_parse_sloppy(Str text, IpAddr *out)
{
    return read_addr(&(AddrReader){.sloppy = true}, text, out);
}

// A prefix length. Large values stop growing, since any of them is out of range.
static bool read_bits(Str text, int *bits)
{
    *bits = 0;
    for (size_t i = 0; i < text.len; i++) {
        if (!ascii_is_digit(text.ptr[i]))
            return false;
        if (*bits <= 128)
            *bits = *bits * 10 + (text.ptr[i] - '0');
    }
    return text.len > 0;
}

static bool read_prefix(Arena *scratch, Str text, IpPrefix *out, Error *err)
{
    Str addr, bits;
    if (!str_cut_last(text, '/', &addr, &bits))
        return error_set(err, "no '/'");
    if (!ip_parse(addr, &out->addr, err))
        return false;
    if (out->addr.zone.len > 0)
        return error_set(err, "IPv6 zones cannot be present in a prefix");
    if (!read_bits(bits, &out->bits) || (bits.len > 1 && bits.ptr[0] == '0'))
        return error_set(err, "bad bits after slash: %s", strconv_quote(scratch, bits));
    return out->bits <= out->addr.size * 8 || error_set(err, "prefix length out of range");
}

bool ip_prefix_parse(Str text, IpPrefix *out, Error *err)
{
    AUTO_ARENA Arena scratch = {0};
    return read_prefix(&scratch, text, out, err) ||
           error_wrap(err, "netip.ParsePrefix(%s)", strconv_quote(&scratch, text));
}

bool ip_prefix_parse_sloppy(Str text, IpPrefix *out)
{
    Str addr, bits;
    return str_cut(text, '/', &addr, &bits) && ip_parse_sloppy(addr, &out->addr) && read_bits(bits, &out->bits) &&
           out->bits <= out->addr.size * 8;
}

static unsigned group_at(IpAddr addr, size_t index)
{
    return (unsigned)addr.bytes[2 * index] << 8 | addr.bytes[2 * index + 1];
}

static void write_v6(Buf *out, IpAddr addr)
{
    // "::" stands for the first of the longest runs of two or more zero groups.
    size_t gap = 8, gap_len = 1;
    for (size_t i = 0, run = 0; i < 8; i++) {
        run = group_at(addr, i) == 0 ? run + 1 : 0;
        if (run > gap_len) {
            gap = i + 1 - run;
            gap_len = run;
        }
    }
    for (size_t i = 0; i < 8; i++) {
        if (i == gap) {
            buf_add(out, STR("::"));
            i += gap_len - 1;
        } else {
            buf_printf(out, "%s%x", i == 0 || i == gap + gap_len ? "" : ":", group_at(addr, i));
        }
    }
}

void ip_write(Buf *out, IpAddr addr)
{
    IpAddr v4 = ip_unmap(addr);
    if (v4.size == 4)
        buf_printf(out, "%s%d.%d.%d.%d", addr.size == 4 ? "" : "::ffff:", v4.bytes[0], v4.bytes[1], v4.bytes[2],
                   v4.bytes[3]);
    else
        write_v6(out, addr);
    if (addr.zone.len > 0) {
        buf_add_byte(out, '%');
        buf_add(out, addr.zone);
    }
}

void ip_prefix_write(Buf *out, IpPrefix prefix)
{
    ip_write(out, prefix.addr);
    buf_printf(out, "/%d", prefix.bits);
}

bool ip_equal(IpAddr a, IpAddr b)
{
    return a.size == b.size && memcmp(a.bytes, b.bytes, a.size) == 0 && str_eq(a.zone, b.zone);
}

bool ip_is_4_in_6(IpAddr addr)
{
    static const uint8_t mapped[12] = {[10] = 0xFF, 0xFF};
    return addr.size == 16 && memcmp(addr.bytes, mapped, sizeof mapped) == 0;
}

IpAddr ip_unmap(IpAddr addr)
{
    if (!ip_is_4_in_6(addr))
        return addr;
    IpAddr v4 = {.size = 4};
    memcpy(v4.bytes, addr.bytes + 12, 4);
    return v4;
}

bool ip_is_unspecified(IpAddr addr)
{
    return ip_equal(addr, (IpAddr){.size = addr.size});
}

bool ip_is_loopback(IpAddr addr)
{
    static const uint8_t v6_loopback[16] = {[15] = 1};
    addr = ip_unmap(addr);
    return addr.size == 4 ? addr.bytes[0] == 127 : memcmp(addr.bytes, v6_loopback, 16) == 0;
}

bool ip_is_multicast(IpAddr addr)
{
    addr = ip_unmap(addr);
    return addr.size == 4 ? addr.bytes[0] >> 4 == 0xE : addr.bytes[0] == 0xFF;
}

bool ip_is_link_local_unicast(IpAddr addr)
{
    addr = ip_unmap(addr);
    if (addr.size == 4)
        return addr.bytes[0] == 169 && addr.bytes[1] == 254;
    return (group_at(addr, 0) & 0xFFC0) == 0xFE80;
}

bool ip_is_link_local_multicast(IpAddr addr)
{
    addr = ip_unmap(addr);
    if (addr.size == 4)
        return addr.bytes[0] == 224 && addr.bytes[1] == 0 && addr.bytes[2] == 0;
    return (group_at(addr, 0) & 0xFF0F) == 0xFF02;
}

bool ip_is_global_unicast(IpAddr addr)
{
    static const IpAddr broadcast = {.bytes = {255, 255, 255, 255}, .size = 4};
    addr = ip_unmap(addr);
    return !ip_equal(addr, broadcast) && !ip_is_unspecified(addr) && !ip_is_loopback(addr) && !ip_is_multicast(addr) &&
           !ip_is_link_local_unicast(addr);
}

IpPrefix ip_prefix_masked(IpPrefix prefix)
{
    for (int bit = prefix.bits; bit < prefix.addr.size * 8; bit++)
        prefix.addr.bytes[bit / 8] &= (uint8_t) ~(0x80 >> bit % 8);
    return prefix;
}

bool ip_prefix_contains(IpPrefix prefix, IpAddr addr)
{
    IpPrefix around = {addr, prefix.bits};
    return ip_equal(ip_prefix_masked(prefix).addr, ip_prefix_masked(around).addr);
}
