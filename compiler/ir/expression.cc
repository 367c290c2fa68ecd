#include "penstock/compiler/ir/expression.h"
