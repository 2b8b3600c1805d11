// Turns a symbol table into address ranges that can be searched quickly.
#include <algorithm>
#include <tuple>

#include "profgate/symbols/executable.hpp"
#include "symbols/executable_formats.hpp"

namespace profgate {

FunctionTable::FunctionTable(std::vector<CodeSymbol> functions, std::vector<Alias> aliases)
    : functions_(std::move(functions)), aliases_(std::move(aliases)) {
  if (functions_.empty()) {
    return;
  }
  const std::uint64_t start = functions_.front().address;
  const std::uint64_t extent = functions_.back().end - 1 - start;
  slice_bits_ = std::min(63U, static_cast<unsigned>(std::bit_width(extent / functions_.size())));
  std::uint32_t next = 0;
  for (std::uint64_t slice = 0; slice <= extent >> slice_bits_; ++slice) {
    while (functions_[next].end <= start + (slice << slice_bits_)) {
      ++next;
    }
    slices_.push_back(next);
  }
  slices_.push_back(size());
}

std::uint32_t FunctionTable::first_after(std::uint64_t address) const {
  if (functions_.empty() || address >= functions_.back().end) {
    return size();
  }
  const std::uint64_t slice = (address - std::min(address, functions_.front().address)) >> slice_bits_;
  const auto found =
      std::partition_point(functions_.begin() + slices_[slice], functions_.begin() + slices_[slice + 1],
                           [&](const CodeSymbol& function) { return function.end <= address; });
  return static_cast<std::uint32_t>(found - functions_.begin());
}

std::optional<std::uint32_t> FunctionTable::holding(std::uint64_t address) const {
  const auto index = first_after(address);
  return index < size() && functions_[index].address <= address ? std::optional(index) : std::nullopt;
}

FunctionTable symbols::make_function_table(std::vector<TableSymbol> symbols) {
  std::erase_if(symbols,
                [](const TableSymbol& s) { return s.code.name.empty() || s.code.end <= s.code.address; });
  // The choice among aliases must not depend on table order, which a relink can change.
  const auto preference = [](const TableSymbol& s) {
    return std::tuple(s.rank, s.code.name.find_first_not_of('_'), s.code.name.size(), s.code.name,
                      s.code.file);
  };
  std::ranges::sort(symbols, [&](const TableSymbol& a, const TableSymbol& b) {
    return a.code.address != b.code.address ? a.code.address < b.code.address : preference(a) < preference(b);
  });
  std::vector<CodeSymbol> functions;
  std::vector<FunctionTable::Alias> aliases;
  functions.reserve(symbols.size());
  bool after_label = false;
  for (const auto& [code, rank] : symbols) {
    if (!functions.empty() && code.address < functions.back().end) {
      CodeSymbol& previous = functions.back();
      if (rank == NameRank::label && !after_label) {
        continue;
      }
      if (code.address == previous.address) {
        previous.end = std::min(previous.end, code.end);
        previous.is_resolver = previous.is_resolver || code.is_resolver;
        aliases.push_back({static_cast<std::uint32_t>(functions.size() - 1), code.name});
        continue;
      }
      previous.end = code.address;
    }
    functions.push_back(code);
    after_label = rank == NameRank::label;
  }
  return {std::move(functions), std::move(aliases)};
}

}  // namespace profgate
