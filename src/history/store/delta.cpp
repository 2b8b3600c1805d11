// A delta is a series of steps: a length, that many new bytes, then a length and a place to copy from the
// base. The place is relative to where the base would go on if the new bytes had replaced as many old ones.
#include "history/store/delta.hpp"

#include <boost/unordered/unordered_flat_map.hpp>
#include <protozero/buffer_string.hpp>
#include <protozero/exception.hpp>
#include <protozero/varint.hpp>

#include <algorithm>

namespace profgate::history {
namespace {

constexpr std::size_t delta_block = 16;

/// Bounds what a small, damaged delta can unpack to.
std::size_t copy_budget(std::string_view base) { return 2 * base.size(); }

std::size_t shared_length(std::string_view a, std::string_view b) {
  return static_cast<std::size_t>(std::ranges::mismatch(a, b).in1 - a.begin());
}

}  // namespace

std::string encode_delta(std::string_view base, std::string_view target) {
  boost::unordered_flat_map<std::string_view, std::size_t, std::hash<std::string_view>> blocks;
  for (std::size_t at = 0; at + delta_block <= base.size(); at += delta_block) {
    blocks.emplace(base.substr(at, delta_block), at);
  }
  std::string delta;
  std::size_t written = 0;
  std::size_t resume = 0;
  std::size_t budget = copy_budget(base);
  const auto add_step = [&](std::size_t at, std::size_t from, std::size_t length) {
    protozero::add_varint_to_buffer(&delta, at - written);
    delta += target.substr(written, at - written);
    protozero::add_varint_to_buffer(&delta, length);
    const auto jump = static_cast<std::int64_t>(from - (resume + at - written));
    protozero::add_varint_to_buffer(&delta, protozero::encode_zigzag64(jump));
    written = at + length;
    resume = from + length;
    budget -= length;
  };
  for (std::size_t at = 0; !blocks.empty() && at + delta_block <= target.size() && budget >= delta_block;) {
    const auto block = target.substr(at, delta_block);
    std::size_t from = std::min(base.size(), resume + at - written);
    if (!base.substr(from).starts_with(block)) {
      const auto known = blocks.find(block);
      if (known == blocks.end()) {
        ++at;
        continue;
      }
      from = known->second;
    }
    for (; at > written && from > 0 && target[at - 1] == base[from - 1]; --from) {
      --at;
    }
    add_step(at, from, shared_length(target.substr(at, budget), base.substr(from)));
    at = written;
  }
  add_step(target.size(), 0, 0);
  return delta;
}

std::string apply_delta(std::string_view base, std::string_view delta) {
  const char* at = delta.begin();
  const auto require = [](bool holds) {
    if (!holds) {
      throw protozero::end_of_buffer_exception();
    }
  };
  std::string target;
  target.reserve(base.size() + delta.size());
  std::uint64_t from = 0;
  std::size_t budget = copy_budget(base);
  while (at != delta.end()) {
    const auto fresh = protozero::decode_varint(&at, delta.end());
    require(fresh <= static_cast<std::size_t>(delta.end() - at));
    target.append(at, fresh);
    at += fresh;
    const auto length = protozero::decode_varint(&at, delta.end());
    const auto jump = protozero::decode_zigzag64(protozero::decode_varint(&at, delta.end()));
    from += fresh + static_cast<std::uint64_t>(jump);
    require(from <= base.size() && length <= std::min(base.size() - from, budget));
    target += base.substr(from, length);
    from += length;
    budget -= length;
  }
  return target;
}

}  // namespace profgate::history
