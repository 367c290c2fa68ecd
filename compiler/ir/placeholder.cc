#include "penstock/compiler/ir/placeholder.h"
