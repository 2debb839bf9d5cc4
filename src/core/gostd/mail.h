// Go's net/mail, as far as telling whether a text is one address (RFC 5322).
#pragma once

#include "core/base/str.h"

// a@b, "a b"@[10.0.0.1], Name <a@b>, a@b (comment), or a group of one.
bool mail_is_address(Str text);
