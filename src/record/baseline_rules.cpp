#include "profgate/record/baseline_rules.hpp"

#include <fmt/core.h>

#include "profgate/policy/load.hpp"
#include "profgate/record/repository.hpp"
#include "profgate/util/error.hpp"
#include "profgate/util/text.hpp"
#include "record/paths.hpp"

namespace profgate {
namespace {

namespace fs = std::filesystem;

/// The first rules file at or above `folder`; empty if there is none. Both are relative to `root`.
fs::path nearest_rules(const fs::path& root, fs::path folder) {
  for (;; folder = folder.parent_path()) {
    if (record::is_present(root / folder / rules_file_name)) {
      return (folder / rules_file_name).lexically_normal();
    }
    if (folder.empty()) {
      return {};
    }
  }
}

}  // namespace

Checkout check_out_for_rules(const std::string& ref, const TemporaryFolder& folder) {
  const record::Repository repository(fs::current_path());
  Checkout checkout{repository.baseline_commit(ref, true), folder.path() / "baseline"};
  repository.check_out(checkout.commit, checkout.root, {.lfs_contents = false});
  return checkout;
}

RulesOfSides find_rules_of_sides(const Checkout& baseline, const std::string& choice) {
  const record::Repository repository(fs::current_path());
  const fs::path& root = repository.root();
  const fs::path here = fs::current_path().lexically_relative(root);
  RulesOfSides sides{.candidate = choice};
  fs::path base;
  if (choice.empty()) {
    base = nearest_rules(baseline.root, here);
    base = base.empty() ? repository.former_name(nearest_rules(root, here), baseline.commit) : base;
  } else {
    // A link in the repository is the change's to edit, wherever it leads.
    fs::path file = fs::absolute(choice).lexically_normal();
    file = record::is_within(file, root) ? file : fs::weakly_canonical(file);
    if (is_preset(choice) || choice == "-" || !record::is_within(file, root)) {
      return sides;
    }
    const fs::path named = file.lexically_relative(root);
    base = record::is_present(baseline.root / named) ? named : repository.former_name(named, baseline.commit);
    if (!record::is_present(file)) {
      if (base.empty()) {
        throw Error(fmt::format("the rules file {} exists in neither commit", excerpt(choice)),
                    "give a file's path, or default, strict or relaxed");
      }
      sides.candidate.clear();
    }
    base = base.empty() ? nearest_rules(baseline.root, here) : base;
  }
  sides.base = base.empty() ? "default" : (baseline.root / base).native();
  return sides;
}

}  // namespace profgate
