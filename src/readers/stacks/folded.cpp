// Folded stacks, as FlameGraph's scripts and many profilers write them:
//   main;parse;Lexer::next(char const*, int) 1204

#include <algorithm>
#include <cmath>
#include <numeric>

#include "profgate/util/line_cursor.hpp"
#include "profgate/util/text.hpp"
#include "readers/stacks/folded_lines.hpp"
#include "readers/stacks/stack_builder.hpp"
#include "readers/stray_lines.hpp"

namespace profgate::readers {
namespace stacks {
namespace {

bool next_folded_line(LineCursor& cursor, std::string_view& line) {
  while (cursor.next(line)) {
    // A leading space stays: " 12" is the weight of samples that have no frames.
    line = line.substr(0, line.find_last_not_of(" \t") + 1);
    if (!line.empty() && !line.starts_with('#')) {
      return true;
    }
  }
  return false;
}

/// Plenty of text has lines that end in numbers, so some line must also have two frames.
bool sniff_folded(std::string_view content) {
  const auto start = content.substr(0, std::size_t{16} << 20U);
  if (start.substr(0, 4096).find('\0') != std::string_view::npos) {
    return false;
  }
  constexpr int most_others = 10;
  LineCursor cursor(start, "");
  bool has_stack = false;
  int weighted = 0;
  int others = 0;
  const auto is_convincing = [&] { return has_stack && weighted > 2 * others; };
  for (std::string_view line; weighted < 1000 && others <= most_others && next_folded_line(cursor, line);) {
    if (const auto parsed = parse_folded_line(line)) {
      ++weighted;
      has_stack = has_stack || has_several_frames(parsed->stack);
    } else if (!cursor.rest().empty() || !ends_mid_line(start)) {  // Else it is cut short, as read will say.
      ++others;
    }
    if (weighted >= 3 && is_convincing()) {
      break;
    }
  }
  return is_convincing();
}

/// Whether a line that does not parse may have held cost, as "main;work" and "main 1,200" do.
bool may_be_damaged_stack(std::string_view line) {
  const auto words = split(trim(line), ' ');
  return has_several_frames(line) || (words.size() <= 2 && std::ranges::any_of(words.back(), is_digit));
}

/// "_[k]", "_[j]", "_[i]" and the like only choose a colour.
std::string_view without_annotation(std::string_view frame) {
  const bool annotated =
      frame.size() > 4 && frame.ends_with(']') && frame.substr(frame.size() - 4).starts_with("_[");
  return annotated ? frame.substr(0, frame.size() - 4) : frame;
}

/// The file does not say what one sample weighs. Whole numbers are counts, unless they are multiples of what
/// can only be a period, or add up to more samples than profilers take. Then, as with fractions, they are
/// sums of varying periods. Most rare stacks are single samples, so they give the answer; but for the tiny
/// periods with which perf starts.
double weight_of_one_sample(std::vector<double> weights) {
  constexpr std::uint64_t shortest_period = 10'000;
  constexpr double most_plausible_samples = 1e7;
  const double total = sum(weights);
  std::uint64_t divisor = 0;
  const bool are_whole = std::ranges::all_of(weights, [&](double weight) {
    divisor = std::gcd(divisor, static_cast<std::uint64_t>(std::min(weight, 1e19)));
    return weight == std::floor(weight);
  });
  const double unit = divisor >= shortest_period ? static_cast<double>(divisor) : 1;
  if (are_whole && total <= most_plausible_samples * unit) {
    return unit;
  }
  std::erase_if(weights, [&](double weight) { return weight < total / most_plausible_samples; });
  if (weights.empty()) {
    return total / most_plausible_samples;
  }
  const auto quartile = weights.begin() + static_cast<std::ptrdiff_t>(weights.size() / 4);
  std::ranges::nth_element(weights, quartile);
  return *quartile;
}

StackBuilder parse_folded(const Input& file) {
  StackBuilder builder(file.name());
  builder.add_counter("samples", "count");
  std::vector<double> weights;
  bool is_differential = true;
  StrayLines strays("a stack and its weight",
                    "each line should look like 'main;work 12'; was the file cut short?");
  LineCursor cursor(file.content(), file.name());
  for (std::string_view line; next_folded_line(cursor, line);) {
    const auto parsed = parse_folded_line(line);
    if (!parsed) {
      if (may_be_damaged_stack(line) ||
          (cursor.rest().empty() && ends_mid_line(file.content()) && !contains(line, " "))) {
        throw strays.refusal(cursor.position(), line);
      }
      strays.add(cursor.position(), line);
      continue;
    }
    is_differential = is_differential && parse_folded_line(parsed->stack);
    std::uint32_t stack = StackNode::root;
    for (auto rest = parsed->stack; !rest.empty() || stack == StackNode::root;) {
      stack = builder.push(stack, builder.function(without_annotation(take_folded_frame(rest))));
    }
    builder.add(stack, 0, parsed->weight);
    weights.push_back(parsed->weight);
  }
  if (auto warning = strays.finish(weights.size())) {
    builder.warn(std::move(*warning));
  }
  if (is_differential && weights.size() > 1) {
    throw Error({.file = file.name()}, "every line has two weights, so this is a difference of two profiles",
                "give the two folded files that it was made from");
  }
  builder.counters().front().metric.sample_cost = weight_of_one_sample(std::move(weights));
  return builder;
}

}  // namespace
}  // namespace stacks

const Format folded_format = {.name = "folded",
                              .tool = "folded",
                              .sniff = stacks::sniff_folded,
                              .read = [](const ReadRequest& request) {
                                return stacks::read_stack_files(request, stacks::parse_folded);
                              }};

}  // namespace profgate::readers
