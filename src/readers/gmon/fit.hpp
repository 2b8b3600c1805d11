// Whether an executable is the one that wrote a gmon file, which records neither its name nor its build id.
#pragma once

#include <string>

#include "profgate/symbols/executable.hpp"
#include "readers/gmon/records.hpp"

namespace profgate::readers::gmon {

enum class Fit {
  stripped,
  wrong,
  unproven,  ///< Nothing speaks against it, but the file has a range of its own choice and no arcs to check.
  right,
};

struct FitCheck {
  Fit fit = Fit::right;
  std::string reason;  ///< Completes "the executable ...", unless the fit is right.
};

[[nodiscard]] FitCheck check_fit(const Records& records, const Executable& executable);

/// Undoes what is particular to Windows: a relocated image, and garbage above each count's 32 bits.
void adapt_to_executable(Records& records, const Executable& executable);

}  // namespace profgate::readers::gmon
