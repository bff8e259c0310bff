// A lit mesh whose lights fall off with the square of the distance.

#define WALLD_VERSION 3
#include "walld/pbr_model.h"
