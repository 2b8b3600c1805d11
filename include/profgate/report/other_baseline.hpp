#pragma once

#include <string>
#include <string_view>

#include "profgate/report/result.hpp"

namespace profgate {

/// A sentence if a baseline profile names a commit, and it is not `commit`; else empty, as for no commit.
[[nodiscard]] std::string other_baseline_warning(const Result& result, std::string_view commit);

}  // namespace profgate
