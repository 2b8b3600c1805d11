#include "readers/loader/forms.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "profgate/readers/dump.hpp"
#include "profgate/util/text.hpp"

namespace profgate::readers::loader {
namespace {

/// Separate runs do come out alike where a very few functions take all the samples.
bool could_recur(const Profile& run) {
  constexpr std::ptrdiff_t few = 3;
  return !run.metrics.empty() &&
         std::ranges::count_if(run.summed_self(0), [](double cost) { return cost > 0; }) <= few;
}

/// Leaves out files that are copies of others.
Profile read_runs(const Form& form, const ReadOptions& options) {
  Form distinct = form;
  const auto copies =
      form.known->varies && !options.one_run ? remove_copies(distinct.files) : std::vector<Input>();
  if (copies.empty() ||
      (distinct.files.size() > 1 && could_recur(read_form({form.known, {copies.front()}}, options)))) {
    return read_form(form, options);
  }
  Profile profile = read_form(distinct, options);
  profile.warn(copies_warning(copies));
  return profile;
}

bool recorded_nothing(const Profile& profile) {
  const auto is_zero = [](const Column& costs) { return sum(costs) == 0; };
  return std::ranges::all_of(profile.inclusive, is_zero) &&
         std::ranges::all_of(profile.runs, [&](const Run& run) {
           return std::ranges::all_of(run.self, is_zero) &&
                  std::ranges::none_of(run.calls, [](std::int64_t calls) { return calls > 0; });
         });
}

bool has_counters(const Form& form) {
  return std::ranges::any_of(form.files, [](const Input& file) {
    return file.content().starts_with("adcg") || file.content().starts_with("gcda");
  });
}

/// Throws if a file is damaged in itself, whatever else it needs.
void check_records(const Form& form) {
  for (const Input& file : form.files) {
    std::string ignored;
    dump_records(file, {}, ignored);
  }
}

/// Each run overwrites the binary file, so there may be more reports than binary files; and a binary file is
/// of no use once its executable is gone.
Profile read_binary_or_reports(const Form& binary, const Form& reports, const ReadOptions& options) {
  const auto first = as_code(binary.files.front().name());
  if (reports.files.size() > binary.files.size() && options.executables.empty() && !options.one_run) {
    Profile profile = read_runs(reports, options);
    if (profile.runs.size() > binary.files.size()) {
      profile.warn(fmt::format("{} was passed over, since the reports beside it hold more runs.", first));
      return profile;
    }
  }
  try {
    return read_runs(binary, options);
  } catch (const Error& error) {
    // Fewer reports would be sums, or leave runs out.
    if (!options.executables.empty() || reports.files.size() < binary.files.size()) {
      throw;
    }
    check_records(binary);
    Profile profile = read_runs(reports, options);
    profile.warn(fmt::format("Read {} instead of {}: {}.", as_code(reports.files.front().name()), first,
                             printable(error.what())));
    return profile;
  }
}

}  // namespace

Profile read_form(const Form& form, const ReadOptions& options, std::size_t report) {
  const Format& format = *form.known->format;
  Profile profile = format.read({.files = form.files, .options = options, .report = report});
  if (std::ranges::count(profile.metrics, "", &Metric::name) > 0) {
    throw Error({.file = form.files.front().name()}, "does not say what it measures",
                "the file is damaged; record it again");
  }
  if (!options.one_run && profile.defects.empty() && recorded_nothing(profile)) {
    profile.warn(fmt::format(
        "{} holds no cost and no calls: check that the program ran its workload, for long enough, while the "
        "profiler was on.",
        as_code(form.files.front().name())));
  }
  profile.tool = format.tool;
  profile.format = format.name;
  return profile;
}

Profile read_best_form(std::vector<Form> forms, const ReadOptions& options) {
  if (forms.size() > 1 && forms.front().known->format == &gcov_format && !has_counters(forms.front())) {
    forms.erase(forms.begin());
  }
  if (forms.size() > 1 && forms.front().known->varies) {
    return read_binary_or_reports(forms[0], forms[1], options);
  }
  return read_runs(forms.front(), options);
}

std::vector<Input> remove_copies(std::vector<Input>& files) {
  std::set<std::pair<std::size_t, std::string_view>> seen;
  std::vector<Input> copies;
  std::vector<Input> distinct;
  for (const Input& file : files) {
    (seen.emplace(file.content().size(), file.content()).second ? distinct : copies).push_back(file);
  }
  files = std::move(distinct);
  return copies;
}

std::string copies_warning(std::span<const Input> copies) {
  const auto first = as_code(copies.front().name());
  return copies.size() == 1
             ? fmt::format("{} is a copy of another file, so it does not count as a run.", first)
             : fmt::format("{} and {} more are copies of other files, so they do not count as runs.", first,
                           copies.size() - 1);
}

}  // namespace profgate::readers::loader
