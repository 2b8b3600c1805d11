// One thread's counters and its stack of open calls, as the tracer sees them.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include "counter/shared_memory.hpp"
#include "counter/x86_64/layout.hpp"
#include "counter/x86_64/translation.hpp"

namespace profgate::counter {

/// The raw counts of a Part, from any number of sheets.
struct Tally {
  struct EdgeCounts {
    CallCounts counts;
    Events events;
    Events charged;
  };

  Part::Kind kind = Part::Kind::main;
  boost::unordered_flat_map<std::uint32_t, std::int64_t> counters;  ///< By offset in a sheet.
  boost::unordered_flat_map<std::uint32_t, EdgeCounts> edges;
  /// How often a thread was taken out of a block, by the block and the number of its instructions that had
  /// run.
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::int64_t> departures;
  Events events{};
};

/// The thread must be stopped, or gone.
class Sheet {
 public:
  /// `address` is where the program has the memory.
  Sheet(std::shared_ptr<SharedMemory> memory, std::uint64_t address);

  [[nodiscard]] std::uint64_t address() const { return address_; }
  [[nodiscard]] ThreadState& state() const { return memory_->at<ThreadState>(0); }
  /// From the outermost, without the root.
  [[nodiscard]] std::span<Frame> frames() const;

  void open_call(std::uint32_t edge, std::uint64_t stack_pointer, const Translation& translation);
  /// Takes over calls that began in another sheet, and are counted there. It must have none open.
  void inherit_calls(std::span<const Frame> inherited, const Translation& translation);
  /// Returns the frames that were open.
  std::vector<Frame> close_calls(const Translation& translation);
  /// Accounts for a thread that leaves a block by a way that its translation does not have.
  void depart(const Position& position, const Translation& translation, Tally& tally);
  /// Closes its calls, adds its counts to the tally, and makes it as new.
  void empty_into(Tally& tally, const Translation& translation);

 private:
  void reset();
  [[nodiscard]] Frame& top() const;
  template <class Value>
  [[nodiscard]] Value& for_edge(std::uint32_t plane, std::uint32_t edge) const {
    return memory_->at<Value>(plane + edge * sizeof(Edge));
  }

  std::shared_ptr<SharedMemory> memory_;
  std::uint64_t address_;
};

/// Works out the count of every instruction and call. Adds to `objects` those that it refers to.
[[nodiscard]] Part summarise(const Tally& tally, const Translation& translation,
                             std::vector<CodeObject>& objects);

}  // namespace profgate::counter
