// Gets the content of an input file, however it was saved.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

namespace profgate {

/// The most that a pipe, or a gzip file once unpacked, may hold.
inline constexpr std::size_t max_unpacked_bytes = std::size_t{2} << 30U;

/// Immutable bytes with a name for messages. Copies share the bytes.
class Input {
 public:
  /// A file, a pipe, or standard input for "-", exactly as stored. Large files are mapped, not read.
  [[nodiscard]] static Input open_raw(const std::string& path);
  /// As open_raw, then unpacks gzip, and turns text with a byte order mark into plain UTF-8.
  [[nodiscard]] static Input open(const std::string& path);
  /// As open, for a regular file, but unpacks and converts no more than about `size` bytes, and stops without
  /// an error at damage. Content that needs neither is all there.
  [[nodiscard]] static Input open_start(const std::string& path, std::size_t size);
  Input(std::string name, std::string content);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::string_view content() const { return content_; }
  /// False if open_start left some of the content out.
  [[nodiscard]] bool is_whole() const { return whole_; }
  /// Lets the system take back the memory behind `part` of the content. It can still be read.
  void release(std::string_view part) const;

 private:
  Input() = default;
  /// Turns up to `size` bytes of text with a byte order mark into plain UTF-8.
  [[nodiscard]] Input decoded(std::size_t size) const;

  std::string name_;
  std::shared_ptr<const void> owner_;
  std::string_view content_;
  bool mapped_ = false;
  bool whole_ = true;
};

}  // namespace profgate
