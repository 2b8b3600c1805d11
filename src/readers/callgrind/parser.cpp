#include "readers/callgrind/parser.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <limits>
#include <optional>
#include <set>
#include <utility>

#include "profgate/util/line_cursor.hpp"
#include "profgate/util/text.hpp"
#include "readers/callgrind/costs.hpp"
#include "readers/callgrind/inlining.hpp"

namespace profgate::readers::callgrind {
namespace {

constexpr std::size_t most_events = 64;

void skip_blanks(std::string_view& rest) {
  while (!rest.empty() && is_space(rest.front())) {
    rest.remove_prefix(1);
  }
}

std::vector<std::string_view> words_of(std::string_view text) {
  auto words = split(trim(text), ' ');
  std::erase(words, "");
  return words;
}

class Parser {
 public:
  explicit Parser(bool programs_are_current) : programs_are_current_(programs_are_current) {}

  void read(const Input& file) {
    lines_ = LineCursor(file.content(), file.name());
    writer_ = Writer::unknown;
    part_ = {};
    for (std::string_view line; lines_.next(line);) {
      skip_blanks(line);
      in_command_ = in_command_ && header_key(line).empty() && !part_.has_events;
      if (line.empty() || is_remark(line) || in_command_) {
        continue;
      }
      if (is_digit(line[0]) || line[0] == '+' || line[0] == '-' || line[0] == '*') {
        read_costs(line);
      } else {
        read_keyed(line);
      }
    }
    finish_part();
  }

  Profile finish() && {
    add_with_inlining(std::move(by_instruction_), tables_);
    return std::move(tables_).finish();
  }

 private:
  /// Valgrind's two tools always close a part with its sums; other writers need not.
  enum class Writer { unknown, cachegrind, callgrind, other };
  using Costs = std::array<std::uint64_t, most_events>;

  struct Part {
    bool has_events = false;
    Costs sums{};
    std::optional<Costs> totals;
    std::optional<Costs> summary;
  };

  [[noreturn]] void throw_bad(std::string_view problem) const {
    throw Error(lines_.position(), problem,
                "the file is damaged, or was copied before Valgrind had finished; record it again");
  }

  /// Decimal or hexadecimal; "." is zero.
  std::uint64_t take_number(std::string_view& rest) const {
    std::uint64_t value = 0;
    const bool is_hex = rest.starts_with("0x");
    const auto digits = rest.substr(is_hex ? 2 : 0);
    const auto [end, error] = is_hex ? std::from_chars(digits.begin(), digits.end(), value, 16)
                                     : std::from_chars(digits.begin(), digits.end(), value);
    const bool is_dot = rest.starts_with('.');
    const auto size = is_dot ? 1 : static_cast<std::size_t>(end - rest.begin());
    if ((error != std::errc() && !is_dot) || (size < rest.size() && !is_space(rest[size]))) {
      throw_bad(fmt::format("expected a number, found {}", excerpt(rest)));
    }
    rest.remove_prefix(size);
    skip_blanks(rest);
    return value;
  }

  /// Xdebug writes memory that was freed so. It counts as none.
  std::uint64_t take_negative(std::string_view& rest, std::size_t event) const {
    if (event == 0 || writer_ != Writer::other) {
      throw Error(lines_.position(), "a count is negative, so this is a difference of two profiles",
                  "give the two profiles that it was made from");
    }
    rest.remove_prefix(1);
    take_number(rest);
    return 0;
  }

  std::span<const std::uint64_t> take_costs(std::string_view rest, Costs& costs) const {
    std::size_t count = 0;
    for (; !rest.empty(); ++count) {
      if (count == costs.size()) {
        throw_bad("there are more counts than events");
      }
      costs.at(count) = rest.starts_with('-') ? take_negative(rest, count) : take_number(rest);
    }
    return std::span(costs).first(count);
  }

  // "+3", "-3" and "*" are relative to the line before.
  void take_position(std::string_view& rest, std::uint64_t& position) const {
    const char sign = rest.empty() ? '\0' : rest.front();
    if (sign == '*') {
      rest.remove_prefix(1);
      skip_blanks(rest);
    } else if (sign == '+' || sign == '-') {
      rest.remove_prefix(1);
      const std::uint64_t distance = take_number(rest);
      position = sign == '+' ? position + distance : position - distance;
    } else {
      position = take_number(rest);
    }
  }

  // 0x4011d6 +2 120 31 7
  void read_costs(std::string_view rest) {
    if (next_function_) {
      function_ = tables_.find_function(*std::exchange(next_function_, {}), object_);
    } else if (function_.function == no_function) {
      throw_bad("expected 'fn=' before the first counts");
    }
    for (std::uint64_t& position : positions_) {
      take_position(rest, position);
    }
    const auto costs = take_costs(rest, costs_);
    if (costs.size() > tables_.events().size()) {
      throw_bad("there are more counts than events");
    }
    const auto line = has_lines_ && positions_.back() <= std::numeric_limits<std::uint32_t>::max()
                          ? static_cast<std::uint32_t>(positions_.back())
                          : 0;
    if (at_function_start_) {
      tables_.offer_home(function_.function, function_file_, file_ == function_file_ ? line : 0);
      at_function_start_ = file_ != function_file_;
    }
    // callgrind files a function under its first instruction, which may be inlined from a system header.
    if (file_ != function_file_ && tables_.is_system_file(function_file_)) {
      tables_.offer_home(function_.function, file_, line);
    }
    add_costs(line, costs);
  }

  /// After "calls=", these are the costs of the calls, not the function's own.
  void add_costs(std::uint32_t line, std::span<const std::uint64_t> costs) {
    const auto calls = std::exchange(pending_calls_, {});
    const Activation callee =
        calls ? tables_.find_function(callee_, std::exchange(callee_object_, {}).value_or(object_))
              : Activation{};
    if (programs_are_current_ && has_addresses_ && tables_.events().size() == 1) {
      by_instruction_.push_back({function_, object_, positions_.front(), file_, line,
                                 costs.empty() ? 0 : costs[0], callee, calls.value_or(0)});
    } else if (calls) {
      tables_.add_calls(function_, callee, file_, line, *calls, costs);
    } else {
      tables_.add_self(function_, file_, line, costs);
    }
    if (!calls) {
      std::ranges::transform(costs, part_.sums, part_.sums.begin(), std::plus<>());
    }
  }

  void read_keyed(std::string_view line) {
    const auto* const mark = std::ranges::find_if(line, [](char c) { return c == '=' || c == ':'; });
    if (mark == line.end()) {
      throw_bad(fmt::format("expected counts, 'key=value' or 'key: value', found {}", excerpt(line)));
    }
    require_no_pending_calls();
    const std::string_view key(line.begin(), mark);
    const std::string_view value(mark + 1, line.end());
    if (*mark == ':') {
      read_header(key, trim(value));
    } else if (part_.has_events) {
      read_context(key, value);
    } else {
      throw_bad("expected an 'events:' line first");
    }
  }

  void read_context(std::string_view key, std::string_view value) {
    const auto name = [&](NameTable& table) {
      return table.read(value, writer_ == Writer::callgrind, tables_.strings(), lines_.position());
    };
    if (key == "cfn") {
      callee_ = name(functions_);
    } else if (key == "calls") {
      if (callee_.text == StringId::empty) {
        throw_bad("expected 'cfn=' before 'calls='");
      }
      skip_blanks(value);
      pending_calls_ = std::min<std::uint64_t>(take_number(value), std::numeric_limits<std::int64_t>::max());
    } else if (key == "fi" || key == "fe") {
      file_ = name(files_).text;
    } else if (key == "cfi" || key == "cfl" || key == "jfi") {
      name(files_);  // It may define an id.
    } else if (key == "cob") {
      callee_object_ = name(objects_).text;
    } else if (key == "fn") {
      next_function_ = name(functions_);
      file_ = function_file_;
      at_function_start_ = true;
    } else if (key == "fl") {
      file_ = function_file_ = name(files_).text;
    } else if (key == "ob") {
      object_ = name(objects_).text;
    } else if (key == "jfn") {
      name(functions_);
    }
  }

  void read_header(std::string_view key, std::string_view value) {
    if (key == "events") {
      read_events(value);
    } else if (key == "positions") {
      const auto kinds = words_of(value);
      if (kinds.empty() || kinds.size() > 3) {
        throw_bad("expected up to three of 'instr', 'bb' and 'line'");
      }
      positions_.assign(kinds.size(), 0);
      has_lines_ = kinds.back() == "line";
      has_addresses_ = kinds.front() == "instr";
    } else if (key == "totals" || key == "summary") {
      take_costs(value, (key == "totals" ? part_.totals : part_.summary).emplace());
    } else if (key == "creator") {
      writer_ = value.starts_with("callgrind-") ? Writer::callgrind : Writer::other;
    } else if (key == "version" && writer_ != Writer::callgrind) {
      writer_ = Writer::other;
    } else if (key == "cmd") {
      in_command_ = true;
      writer_ = writer_ == Writer::unknown ? Writer::cachegrind : writer_;
    }
  }

  /// Each part names its events.
  void read_events(std::string_view value) {
    if (part_.has_events) {
      finish_part();
    }
    part_.has_events = true;
    const auto names = words_of(value);
    if (names.empty() || names.size() > most_events ||
        std::set(names.begin(), names.end()).size() != names.size()) {
      throw_bad(fmt::format("expected 1 to {} different events", most_events));
    }
    if (tables_.events().empty()) {
      tables_.set_events(names);
    } else if (!std::ranges::equal(names, tables_.events(), {}, {}, &Metric::name)) {
      throw Error(lines_.position(), "this part has other events than the parts before it",
                  "keep the files of different recordings in different folders");
    }
  }

  void require_no_pending_calls() const {
    if (pending_calls_) {
      throw_bad("expected the cost of the calls on the line after 'calls='");
    }
  }

  void finish_part() {
    require_no_pending_calls();
    if (!part_.has_events) {
      throw_bad("cut short: there is no 'events:' line");
    }
    // Callgrind's "summary:" may also count what it did not attribute.
    const bool is_cachegrind = writer_ == Writer::cachegrind && !part_.totals;
    const auto& stated = is_cachegrind ? part_.summary : part_.totals;
    const std::string_view key = is_cachegrind ? "summary:" : "totals:";
    if (!stated && (is_cachegrind || writer_ == Writer::callgrind)) {
      throw_bad(fmt::format("cut short: the closing '{}' line is missing", key));
    }
    for (std::size_t event = 0; stated && event < tables_.events().size(); ++event) {
      if (stated->at(event) != part_.sums.at(event)) {
        throw_bad(fmt::format("the counts of {} add up to {}, but '{}' says {}",
                              excerpt(tables_.events()[event].name), part_.sums.at(event), key,
                              stated->at(event)));
      }
    }
    part_ = {};
  }

  bool programs_are_current_;
  CostTables tables_;
  std::vector<InstructionCost> by_instruction_;
  NameTable functions_{NameTable::Kind::function};
  NameTable files_{NameTable::Kind::path};
  NameTable objects_{NameTable::Kind::path};

  LineCursor lines_{{}, {}};
  Writer writer_ = Writer::unknown;
  bool in_command_ = false;  ///< An argument may hold line breaks, so "cmd:" lasts until the next header.
  Part part_;
  std::vector<std::uint64_t> positions_{0};
  bool has_lines_ = true;       ///< The last position is a line.
  bool has_addresses_ = false;  ///< The first is an address in the object.
  Costs costs_{};

  StringId object_{};
  StringId function_file_{};
  StringId file_{};  ///< Differs from the function's within inlined code.
  Activation function_;
  std::optional<Name> next_function_;  ///< Not a function until it has costs: "fn=" may only define an id.
  bool at_function_start_ = false;
  Name callee_;
  std::optional<StringId> callee_object_;
  std::optional<std::int64_t> pending_calls_;
};

}  // namespace

std::string_view header_key(std::string_view line) {
  constexpr std::array<std::string_view, 11> keys{"version", "creator", "pid",    "cmd",
                                                  "part",    "thread",  "desc",   "positions",
                                                  "event",   "events",  "summary"};
  const auto key = line.substr(0, line.find(':'));
  return key.size() < line.size() && std::ranges::count(keys, key) != 0 ? key : std::string_view();
}

Profile parse_process(std::span<const Input* const> files, bool programs_are_current) {
  Parser parser(programs_are_current);
  for (const Input* file : files) {
    parser.read(*file);
    file->release(file->content());
  }
  return std::move(parser).finish();
}

}  // namespace profgate::readers::callgrind
