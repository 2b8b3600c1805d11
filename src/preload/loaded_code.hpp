// The executable and libraries of this process: their symbols, and their tables of virtual functions.
#pragma once

#include <link.h>

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

namespace profgate::preload {

struct Range {
  std::uintptr_t start;
  std::uintptr_t end;

  [[nodiscard]] bool holds(std::uintptr_t address) const { return address >= start && address < end; }
  /// Its pointer-sized words.
  [[nodiscard]] std::span<std::uintptr_t> words() const;
};

struct Symbol {
  std::string_view name;
  Range memory;
  const dl_phdr_info* object;
  bool is_stripped;  ///< Its file names only what it exports.
};

/// Visits every C++ symbol that is defined in a loaded file.
void for_each_symbol(void (*visit)(const Symbol&));

[[nodiscard]] Range memory_of(const dl_phdr_info& object, const ElfW(Phdr) & segment);

/// Puts `replacement` in a slot of the virtual table `table`, and remembers what was there.
bool replace_virtual(const Symbol& table, std::uintptr_t& slot, std::uintptr_t replacement);

[[nodiscard]] std::uintptr_t replaced_address(const void* object, std::uintptr_t replacement);
/// What `replacement` took the place of, in the class of `object`.
template <class Function>
[[nodiscard]] Function* replaced_by(Function* replacement, const void* object) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return reinterpret_cast<Function*>(replaced_address(object, reinterpret_cast<std::uintptr_t>(replacement)));
}

[[nodiscard]] inline bool mentions(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

/// A list that needs no allocator.
template <class Item, std::size_t Capacity>
class FixedList {
 public:
  /// False if it is full.
  bool push_back(const Item& item) {
    if (size_ == Capacity) {
      return false;
    }
    items_[size_++] = item;
    return true;
  }
  [[nodiscard]] std::span<Item> items() { return {items_.data(), size_}; }

 private:
  std::array<Item, Capacity> items_;
  std::size_t size_;
};

}  // namespace profgate::preload
