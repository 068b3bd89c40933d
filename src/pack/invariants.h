// What must hold of every block and of its views.
#pragma once

#include "pack/block.h"

// Aborts if the block, or its runs or tally if it has them, break a rule of pack/block.h. It reads the whole
// block, and does nothing unless assertions are on.
void assert_block_is_sound(const Block *block);
