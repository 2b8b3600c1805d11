#include "profgate/model/string_pool.hpp"

#include <boost/unordered/unordered_flat_map.hpp>

#include <memory_resource>

namespace profgate {

struct StringPool::Storage {
  std::pmr::monotonic_buffer_resource arena;
  boost::unordered_flat_map<std::string_view, StringId, std::hash<std::string_view>> ids;
};

StringPool::StringPool() : storage_(std::make_unique<Storage>()) { intern(""); }
StringPool::StringPool(StringPool&& other) noexcept = default;
StringPool& StringPool::operator=(StringPool&& other) noexcept = default;
StringPool::~StringPool() = default;

StringId StringPool::intern(std::string_view text) {
  if (const auto known = find(text)) {
    return *known;
  }
  auto* copy = static_cast<char*>(storage_->arena.allocate(text.size() + 1, 1));
  copy[text.copy(copy, text.size())] = '\0';
  const auto id = static_cast<StringId>(texts_.size());
  storage_->ids.emplace(texts_.emplace_back(copy, text.size()), id);
  return id;
}

std::optional<StringId> StringPool::find(std::string_view text) const {
  const auto found = storage_->ids.find(text);
  return found == storage_->ids.end() ? std::nullopt : std::optional(found->second);
}

void StringPool::reserve(std::size_t count) {
  texts_.reserve(count);
  storage_->ids.reserve(count);
}

}  // namespace profgate
