#include "penstock/compiler/ir/reader.h"
