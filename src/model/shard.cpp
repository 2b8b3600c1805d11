#include "profgate/model/shard.hpp"

#include "profgate/util/error.hpp"
#include "profgate/util/hash.hpp"
#include "profgate/util/text.hpp"

namespace profgate {

bool Shard::holds(std::string_view workload) const {
  return count == 0 || stable_hash(workload) % count + 1 == index;
}

Shard parse_shard(std::string_view text) {
  constexpr std::uint64_t most_shards = 10000;
  const auto slash = text.find('/');
  const auto index = parse_u64(text.substr(0, slash));
  const auto count = slash == std::string_view::npos ? std::nullopt : parse_u64(text.substr(slash + 1));
  if (!index || !count || *index == 0 || *index > *count || *count > most_shards) {
    throw Error("--shard cannot be " + excerpt(text),
                "write 2/8 for the second of eight shards; they are numbered from 1");
  }
  return {.index = static_cast<std::uint32_t>(*index), .count = static_cast<std::uint32_t>(*count)};
}

}  // namespace profgate
