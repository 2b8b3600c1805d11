// What a trend offers for a failure: the command that finds its commit, and the waivers that accept it.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "report/trend/notices.hpp"

namespace profgate::report::trend {

inline constexpr std::string_view accept_words =
    "If the cost is intended, add this to the rules file with your reason:";
/// The lines of YAML that accept every failure; none if nothing fails.
[[nodiscard]] std::vector<std::string> accept_lines(std::span<const Notice> notices);

inline constexpr std::string_view bisect_words =
    "Several commits lie between those runs. To find the first that fails, run:";
/// The command that finds the commit behind a new step; empty if there is only one, or they are unknown.
[[nodiscard]] std::string bisect_command(const Notice& notice);
/// Those of new notices, each once, and a comment on any word that the user must fill in.
[[nodiscard]] std::vector<std::string> bisect_lines(std::span<const Notice> notices);

/// One line of YAML, with a placeholder for the reason; empty without a waiver.
[[nodiscard]] std::string waiver_entry(const std::optional<Waiver>& waiver);

}  // namespace profgate::report::trend
