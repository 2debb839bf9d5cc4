// Go's net/netip: IP addresses and prefixes, with its error texts.
#pragma once

#include "core/base/buf.h"
#include "core/base/error.h"
#include "core/base/str.h"

typedef struct {
    uint8_t bytes[16];  // An IPv4 address uses the first four; the rest are zero.
    uint8_t size;       // 4 or 16
    Str zone;           // what follows '%' in an IPv6 address
} IpAddr;

typedef struct {
    IpAddr addr;  // as written: host bits may be set
    int bits;
} IpPrefix;

bool ip_parse(Str text, IpAddr *out, Error *err);
bool ip_prefix_parse(Str text, IpPrefix *out, Error *err);

// What Kubernetes' older checks accept: as above, but decimal numbers may have leading zeros,
// and there are no zones.
bool ip_parse_sloppy(Str text, IpAddr *out);
bool ip_prefix_parse_sloppy(Str text, IpPrefix *out);

// The canonical text (RFC 5952).
void ip_write(Buf *out, IpAddr addr);
void ip_prefix_write(Buf *out, IpPrefix prefix);

bool ip_equal(IpAddr a, IpAddr b);
bool ip_is_4_in_6(IpAddr addr);  // ::ffff:a.b.c.d
IpAddr ip_unmap(IpAddr addr);    // a.b.c.d for ::ffff:a.b.c.d; any other address as it is

bool ip_is_unspecified(IpAddr addr);
bool ip_is_loopback(IpAddr addr);
bool ip_is_multicast(IpAddr addr);
bool ip_is_link_local_unicast(IpAddr addr);
bool ip_is_link_local_multicast(IpAddr addr);
bool ip_is_global_unicast(IpAddr addr);

IpPrefix ip_prefix_masked(IpPrefix prefix);  // with the host bits cleared
bool ip_prefix_contains(IpPrefix prefix, IpAddr addr);
