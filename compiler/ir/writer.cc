#include "penstock/compiler/ir/writer.h"
