// A lit mesh whose lights end at their radius.
// [COMBO] {"combo": "FOG", "default": 1}

#define WALLD_VERSION 4
#include "walld/pbr_model.h"
