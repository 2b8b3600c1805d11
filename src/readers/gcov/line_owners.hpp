// Decides which function a counted line belongs to, where the report does not say.
#pragma once

#include "profgate/model/profile.hpp"

namespace profgate::readers::gcov {

/// Gives each line whose function is no_function to the innermost function around it. Of template instances
/// that share their lines, the first by name that ran gets them all. Lines outside every function go to one
/// named after their file, as in "[grid.h]". Leaves the lines merged and in order, without zeros.
void give_lines_to_functions(Profile& profile);

}  // namespace profgate::readers::gcov
