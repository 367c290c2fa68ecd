#include "penstock/compiler/ir/document.h"
