// Puts the outcome of a search for the first failing commit into words.
#pragma once

#include <string>
#include <string_view>

#include "profgate/record/bisection.hpp"
#include "profgate/report/result.hpp"

namespace profgate {

/// Sentences for Result::commit_note. `subject` is the first line of the commit's message. The results are
/// those of the first failing commit and of the bad one, each against the good one.
[[nodiscard]] std::string describe_bisection(const Bisection& bisection, std::string_view subject,
                                             const Result& up_to_first, const Result& up_to_bad);
/// The same, where the bad commit does not fail.
[[nodiscard]] std::string no_bisection_note(const Bisection& bisection);

}  // namespace profgate
