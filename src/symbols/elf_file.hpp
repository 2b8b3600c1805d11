// An open ELF file and its sections, over libelf.
#pragma once

#include <gelf.h>

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace profgate::symbols {

struct ElfSection {
  Elf_Scn* handle = nullptr;
  GElf_Shdr header{};
  std::string_view name;

  /// As stored; empty if the file does not hold them, as a debug file does not hold code.
  [[nodiscard]] std::string_view bytes() const;
};

/// Not thread-safe. Views into the file stay valid as long as this does.
class ElfFile {
 public:
  /// Throws if the file cannot be read, or is damaged.
  explicit ElfFile(const std::string& path);
  ElfFile(std::string image, std::string_view name);

  [[nodiscard]] Elf* handle() const { return elf_.get(); }
  [[nodiscard]] const GElf_Ehdr& header() const { return header_; }
  /// By section number.
  [[nodiscard]] const std::vector<ElfSection>& sections() const { return sections_; }
  [[nodiscard]] const ElfSection* find(std::string_view name) const;
  [[nodiscard]] std::string_view bytes_of(std::string_view section) const;
  [[nodiscard]] std::string_view build_id() const;
  [[nodiscard]] bool has_lines() const {
    return find(".debug_line") != nullptr || find(".zdebug_line") != nullptr;
  }

 private:
  void index_sections(std::string_view name);

  std::string image_;
  std::unique_ptr<Elf, int (*)(Elf*)> elf_{nullptr, elf_end};
  GElf_Ehdr header_{};
  std::vector<ElfSection> sections_;
};

/// The separate debug file of the program at `path`, from where a debugger would look; null if there is none.
[[nodiscard]] std::shared_ptr<const ElfFile> find_debug_file(const ElfFile& program, const std::string& path);

}  // namespace profgate::symbols
