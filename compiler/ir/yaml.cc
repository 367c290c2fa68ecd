#include "penstock/compiler/ir/yaml.h"
