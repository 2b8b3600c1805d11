#include "profgate/model/string_pool.hpp"

#include <boost/unordered/unordered_flat_map.hpp>

#include <memory_resource>

namespace profgate {

struct StringPool::Storage {
  /// A C++ symbol may be kilobytes long, so it is hashed only once.
  struct Key {
    explicit Key(std::string_view whole) : hash(std::hash<std::string_view>()(whole)), text(whole) {}
    bool operator==(const Key&) const = default;
    friend std::size_t hash_value(const Key& key) { return key.hash; }

    std::size_t hash;
    std::string_view text;
  };

  std::pmr::monotonic_buffer_resource arena;
  boost::unordered_flat_map<Key, StringId> ids;
};

StringPool::StringPool() : storage_(std::make_unique<Storage>()) { intern(""); }
StringPool::StringPool(StringPool&& other) noexcept = default;
StringPool& StringPool::operator=(StringPool&& other) noexcept = default;
StringPool::~StringPool() = default;

StringId StringPool::intern(std::string_view text) {
  if (text.empty() && !texts_.empty()) {
    return StringId::empty;
  }
  Storage::Key key(text);
  if (const auto known = storage_->ids.find(key); known != storage_->ids.end()) {
    return known->second;
  }
  auto* copy = static_cast<char*>(storage_->arena.allocate(text.size() + 1, 1));
  copy[text.copy(copy, text.size())] = '\0';
  const auto id = static_cast<StringId>(texts_.size());
  key.text = texts_.emplace_back(copy, text.size());
  storage_->ids.emplace(key, id);
  return id;
}

std::optional<StringId> StringPool::find(std::string_view text) const {
  const auto found = storage_->ids.find(Storage::Key(text));
  return found == storage_->ids.end() ? std::nullopt : std::optional(found->second);
}

void StringPool::reserve(std::size_t count) {
  texts_.reserve(count);
  storage_->ids.reserve(count);
}

}  // namespace profgate
