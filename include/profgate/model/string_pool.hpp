// Stores each distinct name once, so the rest of profgate compares integers.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

namespace profgate {

/// Means something only to the pool that issued it. Ids are dense, and `empty` is the empty string.
enum class StringId : std::uint32_t { empty = 0 };

/// Not thread-safe: files are read in parallel, each into its own pool.
class StringPool {
 public:
  StringPool();
  StringPool(StringPool&& other) noexcept;
  StringPool& operator=(StringPool&& other) noexcept;
  ~StringPool();

  /// Copies `text` the first time it is seen; equal text gives an equal id.
  StringId intern(std::string_view text);
  [[nodiscard]] std::optional<StringId> find(std::string_view text) const;
  /// The view stays valid as long as the pool, whatever is interned later, and is followed by a NUL.
  [[nodiscard]] std::string_view text(StringId id) const { return texts_[static_cast<std::size_t>(id)]; }
  [[nodiscard]] std::size_t size() const { return texts_.size(); }
  void reserve(std::size_t count);

 private:
  struct Storage;
  std::unique_ptr<Storage> storage_;
  std::vector<std::string_view> texts_;
};

}  // namespace profgate
