// This is drawn as generic4, without its tints.

#include "generic4.frag"
