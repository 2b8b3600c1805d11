// libFuzzer's entry points. PROFGATE_FUZZ_TARGET names the target; without it, the targets are listed.
// The target's seeds are written to the folder PROFGATE_FUZZ_CORPUS, if that is set.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <random>

#include "fuzz/targets.hpp"
#include "profgate/util/hash.hpp"
#include "profgate/util/output_file.hpp"

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t max_size);

namespace profgate::fuzz {
namespace {

const Target& chosen_target() {
  static const Target& target = []() -> const Target& {
    const char* name = std::getenv("PROFGATE_FUZZ_TARGET");
    const auto found = std::ranges::find(targets(), name ? name : "", &Target::name);
    if (found == targets().end()) {
      std::ranges::for_each(targets(), [](const Target& each) { fmt::print("{}\n", each.name); });
      std::exit(name ? 2 : 0);
    }
    return *found;
  }();
  return target;
}

void replace_number(std::string& text, std::size_t from, std::minstd_rand& dice) {
  static constexpr auto extremes = std::to_array<std::string_view>(
      {"0", "1", "-1", "2147483647", "4294967295", "4294967296", "9223372036854775807",
       "-9223372036854775808", "18446744073709551615", "99999999999999999999999", "1e29", "1e99", "1e308",
       "1e-320", "nan", "inf"});
  if (const auto start = text.find_first_of("0123456789", from); start != std::string::npos) {
    text.replace(start, text.find_first_not_of("0123456789.", start) - start,
                 extremes[dice() % extremes.size()]);
  }
}

void copy_or_drop_line(std::string& text, std::size_t from, std::minstd_rand& dice) {
  const auto line_start = [&](std::size_t within) { return text.rfind('\n', within) + 1; };
  const std::size_t start = line_start(from);
  const std::string line = text.substr(start, text.find('\n', start) + 1 - start);
  if (dice() % 2 == 0) {
    text.insert(line_start(dice() % text.size()), line);
  } else {
    text.erase(start, line.size());
  }
}

void overwrite_word(std::string& bytes, std::size_t at, std::minstd_rand& dice) {
  std::string word(std::size_t{1} << (dice() % 4), dice() % 3 == 0 ? '\0' : '\xff');
  word.back() = std::to_array({word.back(), '\x7f', '\x80', '\x01'})[dice() % 4];
  bytes.replace(at, word.size(), word, 0, bytes.size() - at);
}

/// libFuzzer's own changes mostly break a file's structure. These keep it, and so reach the arithmetic.
std::string mutate_in_shape(std::string bytes, std::minstd_rand& dice) {
  const std::size_t at = dice() % bytes.size();
  if (bytes.find('\0') != std::string::npos || bytes.starts_with('\x89')) {
    overwrite_word(bytes, at, dice);
  } else if (dice() % 3 == 0) {
    copy_or_drop_line(bytes, at, dice);
  } else {
    replace_number(bytes, at, dice);
  }
  return bytes;
}

}  // namespace
}  // namespace profgate::fuzz

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  using namespace profgate;
  const fuzz::Target& target = fuzz::chosen_target();
  if (const char* corpus = std::getenv("PROFGATE_FUZZ_CORPUS")) {
    for (const auto& inputs : {target.seeds(), fuzz::kept_cases(target)}) {
      for (const std::string& input : inputs) {
        write_file(fmt::format("{}/seed-{:016x}", corpus, stable_hash(input)), input);
      }
    }
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  profgate::fuzz::try_input(profgate::fuzz::chosen_target(), {reinterpret_cast<const char*>(data), size});
  return 0;
}

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t max_size,
                                               unsigned seed) {
  std::minstd_rand dice(seed);
  if (size == 0 || dice() % 2 == 0) {
    return LLVMFuzzerMutate(data, size, max_size);
  }
  return profgate::fuzz::mutate_in_shape({data, data + size}, dice)
      .copy(reinterpret_cast<char*>(data), max_size);
}
