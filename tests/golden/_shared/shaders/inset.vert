#include "quad.h"
