// Users' text in XML and HTML.
#pragma once

#include "core/base/buf.h"

// Safe both as content and in a quoted attribute. Characters that XML 1.0 cannot hold become U+FFFD.
void xml_add_text(Buf *out, Str text);

// A space, then name="value".
void xml_add_attribute(Buf *out, const char *name, Str value);
