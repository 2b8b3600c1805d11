// What the text, Markdown and HTML views of a profile say, without their markup.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "profgate/report/profile_view.hpp"
#include "report/common/phrase.hpp"

namespace profgate::report {

/// It is left out if it has neither rows nor notes.
struct Section {
  std::string title;
  Table table{};
  std::vector<std::string> notes{};  ///< Sentences, below the table.

  [[nodiscard]] bool empty() const { return table.rows.empty() && notes.empty(); }
};

/// "time 750 ms in 34 functions; 3 make up 90% (gprof, mean of 5 runs)".
[[nodiscard]] std::string profile_summary(const ProfileView& view, bool raw);

// Each lists at most `top` functions, cycles or lines.
[[nodiscard]] Section flat_section(const ProfileView& view, std::size_t top, std::string_view source_url);
[[nodiscard]] Section call_graph_section(const ProfileView& view, std::size_t top, std::size_t neighbours);
[[nodiscard]] Section cycles_section(const ProfileView& view, std::size_t top);
[[nodiscard]] Section working_set_section(const ProfileView& view);
[[nodiscard]] Section hot_lines_section(const ProfileView& view, std::size_t top,
                                        std::string_view source_url);

[[nodiscard]] Section usage_section(const Evidence& evidence);
[[nodiscard]] Section provenance_section(const Provenance& provenance);

}  // namespace profgate::report
