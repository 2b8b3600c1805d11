#include "readers/gcov/object.hpp"

#include <boost/unordered/unordered_flat_map.hpp>
#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <optional>
#include <utility>

#include "profgate/util/hash.hpp"
#include "profgate/util/text.hpp"
#include "readers/gcov/counters.hpp"
#include "readers/gcov/flow.hpp"
#include "readers/gcov/loops.hpp"
#include "readers/gcov/source_path.hpp"

namespace profgate::readers::gcov {
namespace {

/// Gathers the records of one function at a time, in buffers that the next one reuses.
class ObjectReader {
 public:
  ObjectReader(const Input& notes, const Input* data) : notes_(notes), reader_(notes) {
    object_.summary.version = reader_.header().version;
    // Room that stays unused is never touched, so it costs less than growing would. But memory that was
    // touched is cheaper to use again, so there is little to spare.
    const std::size_t bytes = std::min<std::size_t>(notes.content().size(), 1U << 26U);
    object_.functions.reserve(bytes / 512);
    object_.counts.reserve(bytes / 1024);
    object_.blocks.reserve(bytes / 128);
    object_.branches.reserve(bytes / 512);
    object_.lines.reserve(bytes / 512);
    twins_.resize(std::bit_ceil(std::min<std::size_t>(bytes / 1024, 4096)));
    if (data) {
      object_.summary.runs = counters_.emplace(*data, notes).runs();
    }
  }

  /// Flattened: in a unity build, the compiler runs out of room for inlining before it gets here.
  [[gnu::flatten]] ObjectCounts read() && {
    for (Record record; reader_.next(record);) {
      if (record.tag == Tag::function) {
        finish_function(record.offset);
        start_function(record);
        take_from_twin();
      } else if (record.tag == Tag::blocks) {
        block_count_ = std::max(block_count_, reader_.block_count(record.payload));
      } else if (record.tag == Tag::arcs) {
        read_arcs(record.payload);
      } else if (record.tag == Tag::lines) {
        read_lines(record.payload);
      }
    }
    finish_function(reader_.offset());
    if (counters_) {
      counters_->require_all_used();
    }
    object_.summary.function_count = object_.functions.size();
    return std::move(object_);
  }

 private:
  /// A block lists a line.
  struct Listing {
    std::uint64_t place;  ///< The file's index in the high half, the line in the low.
    std::uint32_t block;
    auto operator<=>(const Listing&) const = default;
  };

  /// A function that has been worked out, and all that went into it.
  struct Twin {
    std::string_view records;  ///< With the tag of the next function, which marks their end.
    std::optional<CounterValues> values;
    std::uint32_t graph_checksum = 0;
    FunctionId index = 0;  ///< In ObjectCounts::functions.
  };

  [[noreturn]] void throw_damaged(std::string_view problem) const {
    throw Error({.file = notes_.name(), .offset = function_offset_},
                fmt::format("the flow graph of {} {}", excerpt(function_.symbol), problem), damage_cure);
  }

  std::uint32_t file_index(std::string_view name) {
    if (name != last_file_.first || object_.files.empty()) {
      const auto [entry, is_new] = file_of_name_.try_emplace(name);
      if (is_new) {
        entry->second = static_cast<std::uint32_t>(object_.files.size());
        object_.files.push_back(source_path(reader_.header().directory, name));
      }
      last_file_ = *entry;
    }
    return last_file_.second;
  }

  void start_function(const Record& record) {
    function_ = reader_.function(record.payload);
    function_offset_ = record.offset;
    function_file_ = current_file_ = file_index(function_.file);
    object_.summary.from_clang =
        function_.graph_checksum == reader_.header().stamp || !object_.summary.version.at_least(4, 7);
    values_ = counters_ ? counters_->take(function_) : std::nullopt;
    from_records_on_ = reader_.rest();
    block_count_ = 0;
    arcs_.clear();
    listings_.clear();

    constexpr std::size_t read_ahead = 4096;
    const std::size_t fetched =
        std::exchange(fetched_, std::min(record.offset + read_ahead, notes_.content().size()));
    prefetch(notes_.content().substr(fetched, fetched_ - fetched));
  }

  [[nodiscard]] std::uint64_t twin_key() const {
    const std::uint64_t graph =
        hash_combine(function_.graph_checksum, std::uint64_t{function_file_} << 32U | function_.line);
    return values_ ? hash_combine(graph, std::hash<std::string_view>()(values_->bytes)) : graph;
  }

  /// The instances of a template mostly have the very same records, and many of them the same counts too.
  void take_from_twin() {
    twin_ = &twins_[twin_key() & (twins_.size() - 1)];
    if (twin_->records.empty() || twin_->values != values_ ||
        twin_->graph_checksum != function_.graph_checksum) {
      return;
    }
    const FunctionCopy other = object_.functions[twin_->index];
    const CopyCounts& counts = object_.counts[other.counts];
    if (other.file != function_file_ || counts.line != function_.line ||
        counts.end_line != function_.end_line || !reader_.rest().starts_with(twin_->records)) {
      return;
    }
    object_.functions.emplace_back(function_.symbol, function_file_, other.counts);
    reader_.skip(twin_->records.size() - sizeof(Tag));
    function_offset_.reset();
  }

  std::uint32_t read_block(ByteCursor& payload) const {
    const std::uint32_t block = payload.u32();
    if (block >= block_count_) {
      throw_damaged("names a block that it does not have");
    }
    return block;
  }

  void read_arcs(ByteCursor& payload) {
    const std::uint32_t from = read_block(payload);
    while (!payload.at_end()) {
      const std::uint32_t to = read_block(payload);
      arcs_.emplace_back(from, to, payload.u32(), 0);
    }
  }

  void read_lines(ByteCursor& payload) {
    const std::uint32_t block = read_block(payload);
    reader_.lines(
        payload, [&](std::string_view file) { current_file_ = file_index(file); },
        [&](std::uint32_t line) {
          listings_.emplace_back(std::uint64_t{current_file_} << 32U | line, block);
        });
  }

  void finish_function(std::size_t end_offset) {
    if (!function_offset_) {
      return;
    }
    // Every block takes up some bytes, which bounds the memory that a damaged count can claim.
    if (block_count_ < 2 || block_count_ > end_offset - *function_offset_) {
      throw_damaged("is incomplete");
    }
    exit_block_ = object_.summary.version.at_least(4, 8) ? 1 : static_cast<std::uint32_t>(block_count_ - 1);
    if (counters_ && values_) {
      counters_->fill(function_, *values_, arcs_);
    }
    arcs_.push_back({.from = exit_block_, .to = entry_block, .flags = arc_on_tree | arc_fake});
    if (!solver_.solve(arcs_, block_count_)) {
      throw_damaged("cannot be solved");
    }
    object_.functions.emplace_back(function_.symbol, function_file_,
                                   static_cast<std::uint32_t>(object_.counts.size()));
    CopyCounts& copy = object_.counts.emplace_back(function_.line, function_.end_line);
    copy.calls = solver_.count_of_block(entry_block);
    add_arcs(copy);
    copy.iterations = may_have_looped() ? loops_.iterations(arcs_, block_count_) : 0;
    add_lines(copy);
    add_blocks(copy);
    const char* end = notes_.content().substr(end_offset).data();
    *twin_ = {
        from_records_on_.substr(0, static_cast<std::size_t>(end - from_records_on_.data()) + sizeof(Tag)),
        values_, function_.graph_checksum, static_cast<std::uint32_t>(object_.functions.size() - 1)};
  }

  /// Every loop has an arc that does not lead to a later block, if the exit counts as the last.
  [[nodiscard]] bool may_have_looped() const {
    return std::ranges::any_of(arcs_, [&](const Arc& arc) {
      return arc.count > 0 && (arc.flags & arc_fake) == 0 &&
             (arc.from == exit_block_ || (arc.to <= arc.from && arc.to != exit_block_));
    });
  }

  void add_arcs(CopyCounts& copy) {
    // Clang has no fake arcs, so each process that calls exit() can leave an arc at -1.
    const std::int64_t least_count =
        object_.summary.from_clang ? -static_cast<std::int64_t>(object_.summary.runs) : 0;
    real_exits_.assign(block_count_, 0);
    copy.shape = block_count_;
    for (const Arc& arc : arcs_) {
      copy.shape = hash_combine(copy.shape, std::uint64_t{arc.from} << 32U | arc.to);
      copy.ran = copy.ran || arc.count != 0;
      if ((arc.flags & arc_fake) == 0) {
        ++real_exits_[arc.from];
        if (arc.count < least_count && object_.summary.negative_function.empty()) {
          object_.summary.negative_function = function_.symbol;
        }
      }
    }
    copy.shape |= 1U;  // 0 means no graph.
    const std::size_t first = object_.branches.size();
    for (const Arc& arc : arcs_) {
      if ((arc.flags & arc_fake) == 0 && real_exits_[arc.from] > 1) {
        object_.branches.push_back(arc.count);
      }
    }
    copy.branches = Slice::tail(object_.branches, first);
  }

  [[nodiscard]] bool is_inner(std::uint32_t block) const {
    return block != entry_block && block != exit_block_;
  }

  /// Also counts the lines of each block.
  void add_lines(CopyCounts& copy) {
    std::ranges::sort(listings_);
    listings_.erase(std::ranges::unique(listings_).begin(), listings_.end());
    weights_.assign(block_count_, 0);
    const std::size_t first = object_.lines.size();
    for (auto listing = listings_.begin(); listing != listings_.end();) {
      const std::uint64_t place = listing->place;
      double count = 0;
      for (; listing != listings_.end() && listing->place == place; ++listing) {
        ++weights_[listing->block];
        count += is_inner(listing->block) ? static_cast<double>(solver_.count_of_block(listing->block)) : 0;
      }
      if (count != 0) {
        object_.lines.emplace_back(static_cast<std::uint32_t>(place >> 32U),
                                   static_cast<std::uint32_t>(place), count);
      }
    }
    copy.lines = Slice::tail(object_.lines, first);
  }

  void add_blocks(CopyCounts& copy) {
    const std::size_t first = object_.blocks.size();
    for (std::uint32_t block = 0; block < block_count_; ++block) {
      if (is_inner(block)) {
        object_.blocks.emplace_back(solver_.count_of_block(block), std::max(weights_[block], 1U));
      }
    }
    copy.blocks = Slice::tail(object_.blocks, first);
  }

  const Input& notes_;
  RecordReader reader_;
  std::optional<Counters> counters_;
  ObjectCounts object_;
  boost::unordered_flat_map<std::string_view, std::uint32_t, std::hash<std::string_view>> file_of_name_;
  std::pair<std::string_view, std::uint32_t> last_file_;
  std::vector<Twin> twins_;  ///< A cache, by twin_key(), small enough to stay in the processor's.
  std::size_t fetched_ = 0;

  FunctionRecord function_;
  std::optional<std::size_t> function_offset_;  ///< While it is still to be worked out.
  std::string_view from_records_on_;            ///< All that follows the record that names it.
  std::optional<CounterValues> values_;
  Twin* twin_ = nullptr;  ///< Its place in `twins_`.
  std::uint32_t function_file_ = 0;
  std::uint32_t current_file_ = 0;
  std::size_t block_count_ = 0;
  std::uint32_t exit_block_ = 0;
  std::vector<Arc> arcs_;
  std::vector<Listing> listings_;
  std::vector<std::uint32_t> real_exits_;  ///< [block]
  std::vector<std::uint32_t> weights_;     ///< [block]
  FlowSolver solver_;
  LoopCounter loops_;
};

}  // namespace

ObjectCounts read_object(const Input& notes, const Input* data) { return ObjectReader(notes, data).read(); }

}  // namespace profgate::readers::gcov
