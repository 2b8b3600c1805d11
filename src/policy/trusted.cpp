#include "profgate/policy/trusted.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "policy/settings.hpp"
#include "profgate/policy/load.hpp"
#include "profgate/policy/waivers.hpp"
#include "profgate/util/error.hpp"
#include "profgate/util/text.hpp"

namespace profgate {
namespace language {
namespace {

using Lines = std::vector<std::string>;

Lines lines_only_in(Lines these, const Lines& others) {
  const std::set<std::string_view> known(others.begin(), others.end());
  std::erase_if(these, [&](const std::string& line) { return known.contains(line); });
  return these;
}

/// Phrases for every difference but the candidate's new waivers.
Lines edits_between(const Settings& base, const Settings& candidate) {
  Lines edits;
  for (const auto& [key, value] : base.values) {
    if (const std::string& edited = candidate.values.at(key); edited != value) {
      edits.push_back(fmt::format("moves {} from {} to {}", as_code(key), as_code(value), as_code(edited)));
    }
  }
  const auto add_each = [&](const Lines& items, std::string_view verb, std::string_view place,
                            std::string_view key) {
    for (const std::string& item : items) {
      edits.push_back(fmt::format("{} {} {} {}", verb, as_code(item), place, as_code(key)));
    }
  };
  for (const auto& [key, items] : base.lists) {
    const Lines& edited = candidate.lists.at(key);
    const Lines removed = lines_only_in(items, edited);
    const Lines added = lines_only_in(edited, items);
    if (edited.empty() && removed.size() > 1) {
      edits.push_back("removes everything from " + as_code(key));
    } else {
      add_each(removed, "removes", "from", key);
    }
    add_each(added, "adds", "to", key);
    if ((key == "rules" || key == "workloads") &&
        lines_only_in(items, removed) != lines_only_in(edited, added)) {
      edits.push_back(fmt::format("reorders {}, where the last match wins", as_code(key)));
    }
  }
  add_each(lines_only_in(base.waivers, candidate.waivers), "removes", "from", "accept");
  return edits;
}

/// Reports point at the candidate's file, since the baseline's is a temporary copy.
template <class Entry>
void take_positions(std::vector<Entry>& entries, const Policy& candidate,
                    const std::vector<Entry>& candidates, std::string (*text_of)(const Entry&)) {
  std::map<std::string, RulePosition> positions;
  for (const Entry& entry : candidates) {
    positions.emplace(text_of(entry), entry.position);
  }
  const RulePosition gone{.file = is_preset(candidate.name) ? std::string(rules_file_name) : candidate.name};
  for (Entry& entry : entries) {
    const auto found = positions.find(text_of(entry));
    entry.position = found == positions.end() ? gone : found->second;
  }
}

Policy load_baseline(const std::string& choice) {
  try {
    return load_policy(choice);
  } catch (const Error& broken) {
    throw Error(fmt::format("the baseline's rules cannot be read: {}", broken.what()),
                "if the baseline has no rules, or this change mends them, give --base-rules default (in the "
                "action, `rules: default`)");
  }
}

}  // namespace
}  // namespace language

TrustedRules load_trusted_policy(const std::string& base_choice, const std::string& candidate_choice,
                                 bool allow_new_waivers) {
  const Policy candidate = load_policy(candidate_choice);
  TrustedRules trusted{.policy = language::load_baseline(base_choice)};
  const auto base_settings = language::settings_of(trusted.policy);
  const auto edits = language::edits_between(base_settings, language::settings_of(candidate));
  for (const std::string& edit : edits) {
    trusted.changes.push_back(fmt::format("Not counted until merged: this change {}.", edit));
  }
  trusted.policy.name = edits.empty() ? candidate.name : fmt::format("{} (baseline)", base_name(base_choice));
  language::take_positions(trusted.policy.rules, candidate, candidate.rules, language::rule_text);
  language::take_positions(trusted.policy.waivers, candidate, candidate.waivers, waiver_text);
  trusted.merged_waivers = std::exchange(trusted.policy.waivers, {});

  std::set<std::string> known(base_settings.waivers.begin(), base_settings.waivers.end());
  for (const Waiver& waiver : candidate.waivers) {
    if (const auto [text, is_new] = known.insert(waiver_text(waiver)); is_new) {
      trusted.changes.push_back(
          fmt::format("New waiver, {}: {}.", allow_new_waivers ? "counted" : "not counted", as_code(*text)));
      if (allow_new_waivers) {
        trusted.policy.waivers.push_back(waiver);
      }
    }
  }
  return trusted;
}

}  // namespace profgate
