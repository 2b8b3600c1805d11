// Collects the entries of a call graph, and the index that follows it.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "readers/gprof_text/lines.hpp"
#include "readers/gprof_text/report.hpp"

namespace profgate::readers::gprof_text {

/// Functions are known by their index numbers, so a name is looked at only the first time.
class GraphReader {
 public:
  explicit GraphReader(Report& report) : report_(report) {}

  /// False if the line is no part of a call graph. Its text must last until finish().
  bool read_line(Fields fields);
  void read_index_line(std::string_view line);
  [[nodiscard]] bool has_entries() const { return has_entries_; }
  /// Completes the report, and makes ready for another in its place.
  void finish();

 private:
  /// Each arc is printed in the entries of both its ends, so this is read only if the callee's is missing.
  struct CalleeLine {
    std::uint32_t caller;
    std::uint32_t callee_index;
    std::string_view text;
  };

  void start_entry(const GraphLine& line);
  void end_entry();
  [[nodiscard]] std::uint32_t find_node(std::uint32_t index) const;
  std::uint32_t node_of(const Name& name);

  Report& report_;
  std::vector<std::uint32_t> node_of_index_;
  std::vector<CalleeLine> callee_lines_;
  std::vector<Edge> callers_;      ///< Of the entry to come.
  std::uint32_t entry_ = nowhere;  ///< The node whose callees are being listed.
  bool in_cycle_entry_ = false;    ///< Its lines repeat those of its members.
  bool has_entries_ = false;
};

}  // namespace profgate::readers::gprof_text
