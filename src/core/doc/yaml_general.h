// All of YAML, through libyaml. Private to core/doc and its tests.
#pragma once

#include "core/doc/yaml.h"

// Takes over from where the reader stands, and keeps it from then on.
ReadStatus yaml_general_next(YamlReader *reader, Document *document, Error *err);
