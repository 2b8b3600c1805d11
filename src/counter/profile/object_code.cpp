#include "counter/profile/object_code.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "counter/profile/x86_code.hpp"
#include "profgate/counter/counter.hpp"
#include "profgate/symbols/unwind_ranges.hpp"
#include "profgate/util/error.hpp"

namespace profgate::counter {
namespace {

std::string_view unversioned(std::string_view symbol) { return symbol.substr(0, symbol.find('@')); }

/// "f" for "f.cold" and "f.cold.1"; empty for any other name.
std::string_view name_before_cold(std::string_view symbol) {
  constexpr std::string_view cold = ".cold";
  const auto at = symbol.rfind(cold);
  const bool is_last = at != std::string_view::npos &&
                       symbol.find_first_not_of(".0123456789", at + cold.size()) == std::string_view::npos;
  return is_last ? symbol.substr(0, at) : "";
}

}  // namespace

ObjectCode::ObjectCode(const CodeObject& object)
    : is_system_library_(object.kind != CodeObject::Kind::executable && is_in_system_folder(object.path)) {
  if (object.path.empty()) {
    unknown_name_ = object.kind == CodeObject::Kind::vdso ? "[vdso]" : "[generated code]";
    return;
  }
  try {
    executable_ = read_executable(object.path, IfStripped::exports);
  } catch (const Error&) {
    return;  // A test may build a program, run it and remove it. Its counts stand.
  }
  if (is_system_library_) {
    executable_.open_dwarf = nullptr;  // Slow to read, and its cost goes to the callers' lines anyway.
  }
  find_variants();
}

std::string_view ObjectCode::bytes_of(const CodeSymbol& code) const {
  return executable_.code_before(code.end, code.end - code.address);
}

/// A resolver returns one of the addresses that it loads, so this needs no names for them.
void ObjectCode::find_variants() {
  const auto preference = [](std::string_view name) {
    return std::tuple(name.find_first_not_of('_'), name.size(), name);
  };
  for (const CodeSymbol& code : executable_.functions.all()) {
    if (!code.is_resolver) {
      continue;
    }
    const auto name = public_name(code);
    for (const std::uint64_t address : addresses_loaded(bytes_of(code), code.address)) {
      auto& known = variants_.try_emplace(address, name).first->second;
      known = std::ranges::min(known, name, {}, preference);  // memcpy and memmove share their code.
    }
  }
}

CodeSymbol ObjectCode::symbol_holding(std::uint64_t address) {
  const auto index = executable_.functions.holding(address);
  const CodeSymbol named = index ? executable_.functions[*index] : CodeSymbol{};
  if (named.has_size) {
    return named;
  }
  if (!unwind_ranges_) {
    unwind_ranges_ = unwind_ranges(executable_);
  }
  const auto range = unwind_ranges_->holding(address);
  return range && (*unwind_ranges_)[*range].address > named.address ? (*unwind_ranges_)[*range] : named;
}

const CodeSymbol& ObjectCode::origin_of(const CodeSymbol& code) {
  const auto name = name_before_cold(code.name);
  if (name.empty()) {
    return code;  // NOLINT(bugprone-return-const-ref-from-parameter): callers compare its address
  }
  if (by_name_.empty()) {
    for (const CodeSymbol& function : executable_.functions.all()) {
      by_name_.emplace(unversioned(function.name), &function);
    }
    for (const auto& alias : executable_.functions.aliases()) {
      by_name_.emplace(unversioned(alias.name), &executable_.functions[alias.function]);
    }
  }
  // The piece is always local to its source file; the function is either that too, or global.
  const CodeSymbol* origin = &code;
  for (auto [entry, end] = by_name_.equal_range(name); entry != end; ++entry) {
    if (entry->second->file == code.file || (entry->second->file.empty() && origin == &code)) {
      origin = entry->second;
    }
  }
  return *origin;
}

std::span<const FunctionTable::Alias> ObjectCode::aliases_of(const CodeSymbol& code) const {
  const FunctionTable& table = executable_.functions;
  const auto aliases = std::ranges::equal_range(table.aliases(), table.first_after(code.address), {},
                                                &FunctionTable::Alias::function);
  return {aliases.begin(), aliases.end()};
}

/// The C library's `puts` is a weak alias of `_IO_puts`.
std::string_view ObjectCode::public_name(const CodeSymbol& code) const {
  std::string_view name = unversioned(code.name);
  for (const auto& alias : aliases_of(code)) {
    if (!name.starts_with("_Z") && alias.name.find_first_not_of('_') < name.find_first_not_of('_')) {
      name = unversioned(alias.name);
    }
  }
  return name;
}

SourceFunction ObjectCode::describe(const CodeSymbol& code) {
  if (code.end == 0) {
    return {.symbol = strings_.intern(unknown_name_)};
  }
  if (const auto variant = variants_.find(code.address); variant != variants_.end()) {
    return {.symbol = strings_.intern(variant->second)};
  }
  // Its address would change with every edit to the code before it.
  if (code.name.empty()) {
    return {.symbol = strings_.intern(fmt::format("unnamed_{:08x}", code_fingerprint(bytes_of(code))))};
  }
  SourceFunction function{
      .symbol = strings_.intern(fmt::format("{}{}", public_name(code), code.is_resolver ? ".resolver" : ""))};
  if (!is_system_library_ && !code.is_resolver) {
    function.file = strings_.intern(code.file);
    for (const auto& alias : aliases_of(code)) {
      function.aliases.push_back(strings_.intern(unversioned(alias.name)));
    }
  }
  return function;
}

const CodePlace& ObjectCode::place(std::uint64_t address) {
  if (address >= last_place_.start && address < last_place_.end) {
    return last_place_;
  }
  const CodeSymbol code = symbol_holding(address);
  const auto [known, is_new] = places_.try_emplace(code.address);
  if (is_new) {
    const CodeSymbol& origin = origin_of(code);
    const auto [function, is_first] =
        function_at_entry_.try_emplace(origin.address, static_cast<std::uint32_t>(functions_.size()));
    if (is_first) {
      functions_.push_back(describe(origin));
      functions_.back().frame = sources_.outermost(sources_.place(address).frame);
    }
    known->second = {.function = function->second, .is_cold = &origin != &code};
  }
  last_place_ = known->second;
  last_place_.start = code.has_size ? code.address : address;
  last_place_.end = code.has_size ? code.end : address + 1;
  return last_place_;
}

std::shared_ptr<ObjectCode> ObjectCache::find(const CodeObject& object) {
  std::error_code missing;
  const auto written = std::filesystem::last_write_time(object.path, missing);
  Entry& entry = entries_[{object.path, object.kind}];
  if (!entry.code || entry.written != written) {
    entry = {written, std::make_shared<ObjectCode>(object)};
  }
  return entry.code;
}

}  // namespace profgate::counter
