// Memory that the counter shares with the program. It outlives the program, however that ends.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

#include "profgate/util/descriptor.hpp"

namespace profgate::counter {

class SharedMemory {
 public:
  /// Sizes and maps an empty memory file. Pages cost nothing until they are touched.
  SharedMemory(Descriptor file, std::size_t size);
  SharedMemory(const SharedMemory&) = delete;
  SharedMemory& operator=(const SharedMemory&) = delete;
  ~SharedMemory();

  template <class Value = std::uint8_t>
  [[nodiscard]] Value& at(std::size_t offset) const {
    return *reinterpret_cast<Value*>(bytes_ + offset);
  }

  /// Calls `visit` with the start and end of each touched stretch between two offsets.
  void for_each_touched(std::size_t start, std::size_t end,
                        const std::function<void(std::size_t, std::size_t)>& visit) const;
  void copy_from(const SharedMemory& other);
  /// Makes every page untouched again.
  void clear();

 private:
  Descriptor file_;
  std::size_t size_;
  std::uint8_t* bytes_;
};

}  // namespace profgate::counter
