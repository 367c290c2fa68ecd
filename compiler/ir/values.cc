#include "penstock/compiler/ir/values.h"
