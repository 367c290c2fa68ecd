#include "penstock/compiler/ir/host_access.h"
