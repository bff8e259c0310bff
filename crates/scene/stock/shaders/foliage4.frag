// This is drawn as generic4, without its sway.

#include "generic4.frag"
