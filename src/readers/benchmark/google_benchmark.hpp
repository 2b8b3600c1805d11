// What Google Benchmark writes for --benchmark_out or --benchmark_format=json, in any version.
#pragma once

#include <string_view>
#include <vector>

#include "profgate/model/evidence.hpp"
#include "profgate/util/input.hpp"

namespace profgate::readers {

/// The start of the content is enough.
[[nodiscard]] bool is_google_benchmark(std::string_view content);

/// One for each benchmark, with a run for each repetition; at least one. Throws if one reported an error.
[[nodiscard]] std::vector<Evidence> read_google_benchmark(const Input& file);

}  // namespace profgate::readers
