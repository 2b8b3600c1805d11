// Adds up the objects of one run.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <span>
#include <vector>

#include "profgate/model/profile.hpp"
#include "readers/gcov/object.hpp"

namespace profgate::readers::gcov {

/// Copies of a function are those with the same symbol and source file; no execution is counted in two of
/// them. Most functions have one, which goes straight into the profile's tables, so that no object has to be
/// kept.
class ObjectMerger {
 public:
  /// `notes_bytes`, the size of all the notes, says how much room to reserve.
  explicit ObjectMerger(std::size_t notes_bytes);

  /// A function that no other object describes gets `name` as its Function::object.
  void add(const ObjectCounts& object, std::string_view name);
  /// The functions, costs, flow graphs and lines of one run.
  [[nodiscard]] Profile finish() &&;

 private:
  struct Repeat {
    FunctionId function;
    CopyCounts copy;
  };

  /// no_function until it is set.
  FunctionId& id_of(const Function& function);
  void keep_single_copies();
  [[nodiscard]] bool graph_before(const CopyCounts& a, const CopyCounts& b) const;
  CopyCounts add_up(std::span<Repeat> repeats);
  void describe(FunctionId id, const CopyCounts& whole);

  Profile profile_;
  std::vector<FunctionId> by_symbol_;  ///< [string]: the first function with that symbol.
  boost::unordered_flat_map<std::pair<StringId, StringId>, FunctionId> namesakes_;  ///< The others.
  std::vector<CopyCounts> firsts_;  ///< [function], as ranges of the profile's tables.
  std::vector<Repeat> repeats_;     ///< As ranges of the tables below.
  Profile repeat_tables_;
};

}  // namespace profgate::readers::gcov
