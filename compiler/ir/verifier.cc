#include "penstock/compiler/ir/verifier.h"
