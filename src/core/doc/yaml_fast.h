// Our own scanner, for ordinary YAML. Private to core/doc and its tests.
//
// It reads block and flow collections and all five kinds of scalar, and points into the text wherever a scalar needs
// no change. It declines anchors, tags, explicit keys, directives, tabs outside scalars, unusual characters, deep
// nesting and every error. It may decline anything, but must never disagree with libyaml.
#pragma once

#include "core/doc/yaml.h"

// READ_FAILED means declined, and leaves the reader where it was.
ReadStatus yaml_fast_next(YamlReader *reader, Document *document);
