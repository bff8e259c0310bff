// This is drawn as generic4, without its fur.

#include "generic4.frag"
