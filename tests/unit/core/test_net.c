// The expected answers are those of Go's net/netip and net/url.
#include "core/gostd/netip.h"
#include "core/gostd/url.h"
#include "unit.h"

TEST(addresses_print_canonically_or_say_what_is_wrong)
{
    static const char *const rows[][2] = {
        {"10.0.0.1", "10.0.0.1"},
        {"2001:DB8:0:0:1:0:0:1", "2001:db8::1:0:0:1"},
        {"1:0:2:3:4:5:6:7", "1:0:2:3:4:5:6:7"},
        {"::", "::"},
        {"fe80::%eth0", "fe80::%eth0"},
        {"::ffff:102:304", "::ffff:1.2.3.4"},
        {"1.2.3", "ParseAddr(\"1.2.3\"): IPv4 address too short"},
        {"1.02.3.4", "ParseAddr(\"1.02.3.4\"): IPv4 field has octet with leading zero"},
        {"1::2::3", "ParseAddr(\"1::2::3\"): multiple :: in address (at \":3\")"},
        {"host", "ParseAddr(\"host\"): unable to parse IP"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        Buf out = {.arena = arena};
        IpAddr addr;
        Error err;
        if (ip_parse(str_from(rows[i][0]), &addr, &err))
            ip_write(&out, addr);
        else
            buf_add(&out, error_text(&err));
        assert_str(buf_str(&out), rows[i][1]);
    }
}

TEST(a_zone_keeps_every_byte)
{
    Buf out = {.arena = arena};
    IpAddr addr;
    assert_true(ip_parse(STR("::%a\0b"), &addr, NULL));
    ip_write(&out, addr);
    assert_true(str_eq(buf_str(&out), STR("::%a\0b")));
}

TEST(prefixes_contain_addresses_of_their_family)
{
    IpPrefix prefix;
    IpAddr inside = {0}, outside = {0}, mapped = {0};
    assert_true(ip_prefix_parse(STR("10.1.2.3/15"), &prefix, NULL) && ip_parse_sloppy(STR("010.0.9.9"), &inside) &&
                ip_parse(STR("10.2.0.0"), &outside, NULL) && ip_parse(STR("::ffff:10.1.0.0"), &mapped, NULL));
    assert_true(ip_prefix_contains(prefix, inside));
    assert_false(ip_prefix_contains(prefix, outside) || ip_prefix_contains(prefix, mapped));
    assert_false(ip_prefix_parse(STR("10.0.0.0/08"), &prefix, NULL) || ip_prefix_parse(STR("::/129"), &prefix, NULL));
}

TEST(urls_round_trip_or_say_what_is_wrong)
{
    static const char *const rows[][2] = {
        {"HTTP://u:p%40@[::1]:80/a%2Fb c?q=1#f g", "http://u:p%40@[::1]:80/a/b%20c?q=1#f%20g"},
        {"https://h/a%2Fb?", "https://h/a%2Fb?"},
        {"mailto:a@b", "mailto:a@b"},
        {"file:///x", "file:///x"},
        {"file:/x", "file:/x"},
        {"http://h:x/", "parse \"http://h:x/\": invalid port \":x\" after host"},
        {"http://a b/", "parse \"http://a b/\": invalid character \" \" in host name"},
        {"/%zz", "parse \"/%zz\": invalid URL escape \"%zz\""},
        {":a", "parse \":a\": missing protocol scheme"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        Url url;
        Error err;
        bool ok = url_parse(arena, str_from(rows[i][0]), &url, &err);
        assert_str(ok ? url_string(arena, &url) : error_text(&err), rows[i][1]);
    }
}

TEST(urls_give_their_parts)
{
    Url url;
    assert_false(url_parse_request_uri(arena, STR("relative"), &url, NULL));
    assert_true(url_parse_request_uri(arena, STR("https://[::1]:8443/?a;b&k=x+%79"), &url, NULL));
    assert_str(url_hostname(&url), "::1");
    assert_str(url_port(&url), "8443");
    Str key, value;
    assert_true(url_query_next(arena, &url.raw_query, &key, &value));
    assert_str(value, "x y");
}

TEST_MAIN(TEST_CASE(addresses_print_canonically_or_say_what_is_wrong), TEST_CASE(a_zone_keeps_every_byte),
          TEST_CASE(prefixes_contain_addresses_of_their_family), TEST_CASE(urls_round_trip_or_say_what_is_wrong),
          TEST_CASE(urls_give_their_parts))
