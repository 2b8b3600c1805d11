// Reads one tool's files so that no run counts twice, whether as a copy or in another format.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "readers/loader/folder.hpp"

namespace profgate::readers::loader {

/// The files of one format.
struct Form {
  const KnownFormat* known;
  std::vector<Input> files;
};

[[nodiscard]] Profile read_form(const Form& form, const ReadOptions& options, std::size_t report = 0);

/// `forms` are those of one tool, the richest first.
[[nodiscard]] Profile read_best_form(std::vector<Form> forms, const ReadOptions& options);

/// Removes each file that is a byte-for-byte copy of an earlier one, and returns those.
std::vector<Input> remove_copies(std::vector<Input>& files);
[[nodiscard]] std::string copies_warning(std::span<const Input> copies);

}  // namespace profgate::readers::loader
