// The fuzz targets. They find their fixtures under data/, so the working folder must be tests/.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace profgate::fuzz {

using Inputs = std::vector<std::string>;

struct Target {
  std::string_view name;
  /// An Error is a fair answer to bad input. Any other exception is a fault.
  std::function<void(std::string_view bytes)> run;
  /// Good inputs to start from, beside its kept cases.
  std::function<Inputs()> seeds = [] { return Inputs(); };
};

[[nodiscard]] std::span<const Target> targets();

/// The inputs kept in data/fuzz/NAME.
[[nodiscard]] Inputs kept_cases(const Target& target);

/// Returns whether the target accepted the input, and throws if that shows a fault.
bool try_input(const Target& target, std::string_view bytes);

}  // namespace profgate::fuzz
