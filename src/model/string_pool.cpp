#include "profgate/model/string_pool.hpp"

#include <boost/unordered/unordered_flat_set.hpp>

#include <memory_resource>

namespace profgate {

struct StringPool::Storage {
  /// Small, so that the table stays in the cache. A C++ symbol may be kilobytes long, so it is hashed only
  /// once.
  struct Entry {
    std::uint32_t hash;
    StringId id;
  };
  struct Wanted {
    Wanted(const StringPool& owner, std::string_view whole)
        : hash(static_cast<std::uint32_t>(std::hash<std::string_view>()(whole))), text(whole), pool(&owner) {}
    std::uint32_t hash;
    std::string_view text;
    const StringPool* pool;
  };
  struct Hash {
    using is_transparent = void;  // NOLINT(*-identifier-naming)
    std::size_t operator()(const auto& key) const { return key.hash; }
  };
  struct Equal {
    using is_transparent = void;  // NOLINT(*-identifier-naming)
    bool operator()(const Entry& a, const Entry& b) const { return a.id == b.id; }
    bool operator()(const Wanted& a, const Entry& b) const {
      return a.hash == b.hash && a.text == a.pool->text(b.id);
    }
  };

  std::pmr::monotonic_buffer_resource arena;
  boost::unordered_flat_set<Entry, Hash, Equal> ids;
};

StringPool::StringPool() : storage_(std::make_unique<Storage>()) { intern(""); }
StringPool::StringPool(StringPool&& other) noexcept = default;
StringPool& StringPool::operator=(StringPool&& other) noexcept = default;
StringPool::~StringPool() = default;

StringId StringPool::intern(std::string_view text) {
  if (text.empty() && !texts_.empty()) {
    return StringId::empty;
  }
  const Storage::Wanted key(*this, text);
  if (const auto known = storage_->ids.find(key); known != storage_->ids.end()) {
    return known->id;
  }
  auto* copy = static_cast<char*>(storage_->arena.allocate(text.size() + 1, 1));
  copy[text.copy(copy, text.size())] = '\0';
  const auto id = static_cast<StringId>(texts_.size());
  texts_.emplace_back(copy, text.size());
  storage_->ids.insert({key.hash, id});
  return id;
}

std::optional<StringId> StringPool::find(std::string_view text) const {
  const auto found = storage_->ids.find(Storage::Wanted(*this, text));
  return found == storage_->ids.end() ? std::nullopt : std::optional(found->id);
}

void StringPool::reserve(std::size_t count) {
  texts_.reserve(count);
  storage_->ids.reserve(count);
}

}  // namespace profgate
