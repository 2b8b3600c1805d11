#include "counter/code_map.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <sstream>

#include "profgate/util/error.hpp"

namespace profgate::counter {

bool Mapping::starts_function(std::uint64_t address) const {
  return file && std::ranges::binary_search(file->functions, address - bias);
}

bool Mapping::starts_named_function(std::uint64_t address) const {
  return file && std::ranges::binary_search(file->named_functions, address - bias);
}

std::pair<std::uint64_t, std::uint64_t> Mapping::function_around(std::uint64_t address) const {
  if (!file) {
    return {start, end};
  }
  const auto next = std::ranges::upper_bound(file->functions, address - bias);
  return {next == file->functions.begin() ? start : std::max(start, next[-1] + bias),
          next == file->functions.end() ? end : std::min(end, *next + bias)};
}

const Hook* Mapping::hook_at(std::uint64_t address) const {
  if (!file) {
    return nullptr;
  }
  const auto hook = file->hooks.find(address - bias);
  return hook == file->hooks.end() ? nullptr : &hook->second;
}

// 7ffff7dd5000-7ffff7f2b000 r-xp 00026000 fe:00 1835 /usr/lib/x86_64-linux-gnu/libc.so.6
std::optional<std::uint32_t> CodeMap::find(pid_t process, std::uint64_t address) {
  const auto next = current_.upper_bound(address);
  if (next != current_.end() && mappings_[next->second].holds(address)) {
    return next->second;
  }
  std::ifstream maps(fmt::format("/proc/{}/maps", process));
  if (!maps) {
    throw error_from_errno("its memory map cannot be read");
  }
  Mapping mapping;
  std::string line;
  while (!mapping.holds(address) && std::getline(maps, line)) {
    std::size_t dash = 0;
    mapping.start = std::stoull(line, &dash, 16);
    mapping.end = std::strtoull(&line[dash + 1], nullptr, 16);
  }
  std::istringstream fields(line);
  std::string skipped;
  std::string access;
  std::string path;
  std::uint64_t offset = 0;
  fields >> skipped >> access >> std::hex >> offset >> skipped >> skipped >> std::ws;
  std::getline(fields, path);
  if (!mapping.holds(address) || access.at(2) != 'x') {
    return std::nullopt;
  }
  identify(mapping, path, offset);
  mapping.may_change =
      access[1] == 'w' || access.at(3) == 's' || mapping.object.kind == CodeObject::Kind::generated;
  // The kernel joins neighbours, of which some may be known already.
  if (next != current_.end()) {
    mapping.end = std::min(mapping.end, mappings_[next->second].start);
  }
  if (next != current_.begin()) {
    mapping.start = std::max(mapping.start, std::prev(next)->first);
  }
  const auto index = static_cast<std::uint32_t>(mappings_.size());
  current_[mapping.end] = index;
  mappings_.push_back(std::move(mapping));
  return index;
}

void CodeMap::identify(Mapping& mapping, const std::string& path, std::uint64_t offset) {
  using Kind = CodeObject::Kind;
  if (path == "[vdso]") {
    mapping.object.kind = Kind::vdso;
    mapping.bias = mapping.start;
    mapping.is_users = false;
    return;
  }
  mapping.object.kind = Kind::generated;
  const auto file = path.starts_with('/') ? files_->read(path) : nullptr;
  if (!file) {
    return;
  }
  const auto segment = std::ranges::find_if(file->segments, [&](const CodeFile::Segment& candidate) {
    return offset < candidate.offset + candidate.size &&
           candidate.offset < offset + mapping.end - mapping.start;
  });
  if (segment == file->segments.end()) {
    return;
  }
  mapping.file = file;
  mapping.bias = (mapping.start - offset) - (segment->address - segment->offset);
  mapping.object = {.path = path, .kind = mapping.holds(loader_) ? Kind::loader : Kind::library};
  if (path == executable_) {
    mapping.object.kind = Kind::executable;
  } else {
    mapping.is_users = !files_->options().is_system_library(path);
  }
}

std::vector<std::uint32_t> CodeMap::forget(std::uint64_t start, std::uint64_t end, bool even_if_may_change) {
  std::vector<std::uint32_t> forgotten;
  for (auto entry = current_.upper_bound(start);
       entry != current_.end() && mappings_[entry->second].start < end;) {
    if (even_if_may_change || !mappings_[entry->second].may_change) {
      forgotten.push_back(entry->second);
      entry = current_.erase(entry);
    } else {
      ++entry;
    }
  }
  return forgotten;
}

}  // namespace profgate::counter
