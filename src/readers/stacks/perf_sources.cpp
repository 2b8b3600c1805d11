#include "readers/stacks/perf_sources.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "profgate/symbols/source_map.hpp"

namespace profgate::readers::stacks {
namespace {

/// One program that was sampled. perf gives each frame as a symbol and an offset.
class SampledProgram {
 public:
  explicit SampledProgram(const std::string& path) {
    if (!is_in_system_folder(path) && looks_executable(path)) {
      executable_ = read_executable(path);
    }
    for (const CodeSymbol& symbol : executable_.functions.all()) {
      const auto [entry, is_first] = symbols_.try_emplace(symbol.name);
      entry->second = is_first ? &symbol : nullptr;
    }
    for (const auto& [function, name] : executable_.functions.aliases()) {
      symbols_.try_emplace(name, &executable_.functions[function]);
    }
  }

  void note(const PerfFrame& frame) { addresses_.insert(address_of(frame)); }
  void look_up() { sources_.look_up(executable_, std::vector(addresses_.begin(), addresses_.end())); }
  [[nodiscard]] const SourceMap& sources() const { return sources_; }
  [[nodiscard]] LeafLine line(const SourceLine& place) const {
    return {sources_.strings().text(place.file), place.line};
  }

  /// 0 if it is not known. For a caller's frame, perf's unwinder has already stepped back into the call.
  [[nodiscard]] std::uint64_t address_of(const PerfFrame& frame) const {
    const auto found = symbols_.find(frame.symbol);
    return found == symbols_.end() || found->second == nullptr || !frame.offset
               ? 0
               : found->second->address + *frame.offset;
  }

 private:
  Executable executable_;
  /// Null for a name that several static functions share, as perf does not say which it means.
  std::map<std::string_view, const CodeSymbol*> symbols_;
  std::set<std::uint64_t> addresses_;
  SourceMap sources_;
};

/// A function on a sample's stack, and the line that it was at.
struct SourceFrame {
  FunctionId function;
  LeafLine line;
  LeafLine start;
  bool is_inlined = false;
};

void expand(const PerfFrame& frame, const SampledProgram& program, StackBuilder& builder,
            std::vector<SourceFrame>& stack) {
  const SourceMap& sources = program.sources();
  auto [line, id] = sources.place(program.address_of(frame));
  const auto first = std::ssize(stack);
  for (bool is_inlined = true; is_inlined;) {
    is_inlined = sources.is_inlined(id);
    const std::string_view symbol =
        is_inlined ? sources.strings().text(sources.function(id).symbol) : frame.symbol;
    stack.push_back({builder.function(symbol, frame.object), program.line(line), {}, is_inlined});
    if (id != no_frame) {
      stack.back().start = program.line(sources.function(id).start);
      line = sources.frame(id).call;
      id = sources.frame(id).parent;
    }
  }
  std::reverse(stack.begin() + first, stack.end());
}

void add_sample(const PerfSample& sample, std::span<const SourceFrame> stack, StackBuilder& builder) {
  std::uint32_t node = StackNode::root;
  std::set<FunctionId> seen;  // In recursion, only the outermost call counts.
  for (std::size_t i = 0; i < stack.size(); ++i) {
    node = builder.push(node, stack[i].function);
    if (seen.insert(stack[i].function).second && i > 0) {
      builder.add_call({stack[i - 1].function, stack[i].function, unknown_calls, stack[i].is_inlined ? 1 : 0},
                       sample.counter, sample.weight, stack[i - 1].line);
    }
  }
  builder.add(node, sample.counter, sample.weight, 1, stack.back().line);
}

}  // namespace

void add_with_sources(std::span<const PerfSample> samples, StackBuilder& builder) {
  std::map<std::string_view, SampledProgram> programs;
  for (const PerfSample& sample : samples) {
    for (const PerfFrame& frame : sample.frames) {
      auto known = programs.find(frame.object);
      known = known == programs.end() ? programs.try_emplace(frame.object, std::string(frame.object)).first
                                      : known;
      known->second.note(frame);
    }
  }
  for (auto& [path, program] : programs) {
    program.look_up();
    builder.add_units(program.sources().units());
  }
  std::map<FunctionId, LeafLine> starts;
  for (const PerfSample& sample : samples) {
    std::vector<SourceFrame> stack;
    for (const PerfFrame& frame : sample.frames) {
      expand(frame, programs.at(frame.object), builder, stack);
    }
    add_sample(sample, stack, builder);
    for (const SourceFrame& frame : stack) {
      if (!frame.start.file.empty()) {
        starts.emplace(frame.function, frame.start);
      }
    }
  }
  // Last, since the builder tells functions apart by their files.
  for (const auto& [function, start] : starts) {
    builder.set_first_line(function, start);
  }
}

}  // namespace profgate::readers::stacks
