#include "penstock/compiler/ir/source_map.h"
