#include "symbols/elf_file.hpp"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "profgate/symbols/executable.hpp"
#include "profgate/util/descriptor.hpp"
#include "profgate/util/error.hpp"
#include "profgate/util/gzip.hpp"
#include "profgate/util/text.hpp"

namespace profgate::symbols {
namespace {

void start_libelf() { [[maybe_unused]] static const unsigned version = elf_version(EV_CURRENT); }

GElf_Word file_checksum(const ElfFile& file) {
  std::size_t size = 0;
  const char* bytes = elf_rawfile(file.handle(), &size);
  return crc32_of({bytes, size});
}

}  // namespace

std::string_view ElfSection::bytes() const {
  const Elf_Data* data = elf_rawdata(handle, nullptr);
  return data && data->d_buf ? std::string_view(static_cast<const char*>(data->d_buf), data->d_size) : "";
}

ElfFile::ElfFile(const std::string& path) {
  start_libelf();
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) {
    throw error_from_errno(fmt::format("cannot read the executable {}", as_code(path)));
  }
  elf_.reset(elf_begin(file.get(), ELF_C_READ_MMAP, nullptr));
  elf_cntl(handle(), ELF_C_FDREAD);
  index_sections(path);
}

ElfFile::ElfFile(std::string image, std::string_view name) : image_(std::move(image)) {
  start_libelf();
  elf_.reset(elf_memory(image_.data(), image_.size()));
  index_sections(name);
}

void ElfFile::index_sections(std::string_view name) {
  std::size_t count = 0;
  std::size_t names = 0;
  if (!gelf_getehdr(handle(), &header_) || elf_getshdrnum(handle(), &count) != 0 ||
      elf_getshdrstrndx(handle(), &names) != 0 || (count == 0 && header_.e_shoff != 0)) {
    throw Error({.file = name}, "the executable is damaged or cut short", "copy or build it again");
  }
  sections_.resize(count);
  for (std::size_t i = 0; i < count; ++i) {
    ElfSection& section = sections_[i];
    section.handle = elf_getscn(handle(), i);
    gelf_getshdr(section.handle, &section.header);
    const char* text = elf_strptr(handle(), names, section.header.sh_name);
    section.name = text ? text : "";
  }
}

const ElfSection* ElfFile::find(std::string_view name) const {
  const auto found = std::ranges::find(sections_, name, &ElfSection::name);
  return found == sections_.end() ? nullptr : &*found;
}

std::string_view ElfFile::bytes_of(std::string_view section) const {
  const ElfSection* found = find(section);
  return found ? found->bytes() : "";
}

std::string_view ElfFile::build_id() const {
  const void* id = nullptr;
  const auto size = dwelf_elf_gnu_build_id(handle(), &id);
  return size > 0 ? std::string_view(static_cast<const char*>(id), static_cast<std::size_t>(size)) : "";
}

std::shared_ptr<const ElfFile> find_debug_file(const ElfFile& program, const std::string& path) {
  namespace fs = std::filesystem;
  const fs::path system_folder = "/usr/lib/debug";
  std::error_code ignored;
  const fs::path folder = fs::canonical(path, ignored).parent_path();
  std::vector<fs::path> places;
  GElf_Word checksum = 0;
  if (const char* link = dwelf_elf_gnu_debuglink(program.handle(), &checksum)) {
    const fs::path name = base_name(link);
    places = {folder / name, folder / ".debug" / name, system_folder / folder.relative_path() / name};
  }
  const auto id = program.build_id();
  if (id.size() > 1) {
    std::string name;
    for (const char byte : id) {
      name += fmt::format("{:02x}", static_cast<unsigned char>(byte));
    }
    name = ".build-id/" + name.insert(2, "/") + ".debug";
    places.insert(places.end(), {folder / name, system_folder / name});
  }
  for (const fs::path& place : places) {
    if (looks_executable(place) && !fs::equivalent(place, path, ignored)) {
      auto debug = std::make_shared<const ElfFile>(place);
      if (id.empty() ? file_checksum(*debug) == checksum : debug->build_id() == id) {
        return debug;
      }
    }
  }
  return nullptr;
}

}  // namespace profgate::symbols
