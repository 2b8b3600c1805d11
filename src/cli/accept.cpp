// profgate accept: writes a bounded waiver for each finding that fails the build.
#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/gate.hpp"
#include "cli/inputs.hpp"
#include "profgate/policy/load.hpp"
#include "profgate/policy/values.hpp"
#include "profgate/policy/waivers.hpp"
#include "profgate/util/dates.hpp"
#include "profgate/util/error.hpp"
#include "profgate/util/figures.hpp"
#include "profgate/util/input.hpp"
#include "profgate/util/log_text.hpp"
#include "profgate/util/output_file.hpp"
#include "profgate/util/text.hpp"

namespace profgate::cli {
namespace {

constexpr std::size_t most_waivers = 500;

struct AcceptRequest {
  std::string reason;
  std::vector<std::string> functions;  ///< Empty: all, and the totals.
  std::string expires;
  std::string margin = format_share(default_waiver_margin);
  bool dry_run = false;

  void check() const {
    if (trim(printable(reason)).empty() || trim(reason).empty() || !has_reason({.reason = reason})) {
      throw Error("a waiver needs a reason",
                  "add --reason, and say in your own words why the growth is accepted");
    }
    if (!expires.empty() && (!is_date(expires) || expires < current_date())) {
      throw Error("--expires cannot be " + excerpt(expires), "give today or a later day, as YYYY-MM-DD");
    }
    if (!margin_fraction()) {
      throw Error("--margin cannot be " + excerpt(margin), "give a percentage from 0% to 100%");
    }
  }

  [[nodiscard]] std::optional<double> margin_fraction() const {
    const auto amount = parse_amount(margin.ends_with('%') ? margin : margin + "%");
    return amount && amount->value <= 1 ? std::optional(amount->value) : std::nullopt;
  }
};

/// One for each decision that fails the build and can be waived; only for the `chosen` functions, if there
/// are any.
std::vector<Waiver> waivers_to_pass(const Judgement& judgement, const AcceptRequest& request,
                                    const NamePattern& chosen) {
  const Status least = judgement.policy->inconclusive == Reaction::fail ? Status::inconclusive : Status::fail;
  std::vector<Waiver> waivers;
  for (const WorkloadJudgement& workload : judgement.workloads) {
    const auto names = waiver_names(workload);
    for (std::size_t i = 0; i < names.size(); ++i) {
      const Decision& decision = workload.decisions[i];
      const bool is_chosen =
          chosen.empty() ||
          (decision.function != no_pair &&
           chosen.matches(
               NameForms(workload.profiles[*decision.profile]->comparison().symbol(decision.function))));
      if (decision.status > least || !is_waivable(decision) || !is_chosen) {
        continue;
      }
      Waiver& waiver = waivers.emplace_back(waiver_for(decision, names[i], *request.margin_fraction()));
      waiver.workload = workload.sides.name();
      waiver.reason = request.reason;
      waiver.expires = request.expires;
    }
  }
  return waivers;
}

void require_each_named(const Judgement& judgement, const AcceptRequest& request) {
  for (const std::string& name : request.functions) {
    if (waivers_to_pass(judgement, request, NamePattern({name})).empty()) {
      throw Error("no failing finding is about " + excerpt(name), "'profgate compare' names those that fail");
    }
  }
}

/// Totals are waived only when no function is left to waive, and one for each workload at a time, since each
/// waiver also lowers the totals after it.
std::vector<Waiver> next_waivers(const Judgement& judgement, const AcceptRequest& request,
                                 std::set<std::string>& written) {
  auto waivers = waivers_to_pass(judgement, request, NamePattern(request.functions));
  std::erase_if(waivers, [&](const Waiver& waiver) { return written.contains(waiver_text(waiver)); });
  const bool has_functions =
      std::ranges::any_of(waivers, [](const Waiver& one) { return !one.function.empty(); });
  std::set<std::string> workloads;
  std::erase_if(waivers, [&](const Waiver& waiver) {
    const bool must_wait =
        waiver.function.empty() && (has_functions || !workloads.insert(waiver.workload).second);
    return must_wait || !written.insert(waiver_text(waiver)).second;
  });
  return waivers;
}

/// The file that compare will read next time.
std::string waiver_file(const std::string& choice) {
  if (is_preset(choice) || choice == "-") {
    throw Error("waivers need a rules file, and " + excerpt(choice) + " is not one",
                "put 'extends: strict' or the like in .profgate.yml, and leave out --rules");
  }
  const std::string name = load_policy(choice).name;
  return is_preset(name)
             ? (std::filesystem::path(project_root()) / rules_file_name).lexically_normal().string()
             : name;
}

std::string with_waivers(const std::string& file, std::span<const Waiver> waivers) {
  if (!std::filesystem::exists(file)) {
    return add_waivers("version: 1\n", file, waivers);
  }
  const std::string mark = "\xef\xbb\xbf";
  return (Input::open_raw(file).content().starts_with(mark) ? mark : "") +
         add_waivers(Input::open(file).content(), file, waivers);
}

void publish_waivers(const std::string& file, std::span<const Waiver> waivers, bool dry_run) {
  const std::string text = with_waivers(file, waivers);
  if (!dry_run) {
    write_file(file, text);
  }
  print(log_line(fmt::format("{} to {}:", dry_run ? "Would add" : "Added", file)) + "\n");
  for (const Waiver& waiver : waivers) {
    print(log_line("  - " + waiver_text(waiver)) + "\n");
  }
}

}  // namespace

int accept_command(const Arguments& arguments) {
  Options options(
      "accept BASE NEW --reason TEXT [OPTIONS]",
      "Writes a waiver into the rules file for each finding that fails the build. A waiver holds\n"
      "up to the candidate's figure and only against this baseline, so it is spent once merged.\n"
      "Exits 1 if the comparison would still fail.");
  AcceptRequest request;
  options.value("reason", "TEXT", "why the growth is accepted; shown in reports", request.reason)
      .list("function", "NAME", "accept only this function; may be repeated", request.functions)
      .value("expires", "DATE", "the last day that the waivers hold, as YYYY-MM-DD", request.expires)
      .value("margin", "PCT", "room above the candidate's figure (default 1%)", request.margin)
      .flag("dry-run", "print the waivers, and write nothing", request.dry_run);
  GateOptions gate_options(options);
  InputOptions inputs(options);
  if (!options.parse(arguments)) {
    return exit_pass;
  }
  const auto& sides = options.operands(2, 2);
  request.check();
  const std::string file = waiver_file(gate_options.rules());
  Gate gate = gate_options.load();
  auto workloads = inputs.load(sides[0], sides[1]);

  gate.keep_needed_waivers(workloads);
  const std::vector<Sides> compared = normalised(workloads);
  Judgement judgement = judge(compared, gate.policy, gate.options);
  require_each_named(judgement, request);
  // One cause gives one finding, so waiving it can uncover another.
  const std::size_t old_count = gate.policy.waivers.size();
  std::set<std::string> written;
  while (judgement.fails_build) {
    const auto waivers = next_waivers(judgement, request, written);
    if (waivers.empty()) {
      break;
    }
    std::ranges::copy(waivers, std::back_inserter(gate.policy.waivers));
    if (written.size() > most_waivers) {
      throw Error(fmt::format("this would take more than {} waivers, so none was written", most_waivers),
                  "check that both sides ran the same workload, or change the limits in the rules file");
    }
    judgement = judge(compared, gate.policy, gate.options);
  }
  const Result result = describe(judgement, gate.describing());
  print_warnings(result.warnings);

  if (!written.empty()) {
    publish_waivers(file, std::span(gate.policy.waivers).subspan(old_count), request.dry_run);
  } else if (!result.fails_build) {
    print("Nothing fails, so there is nothing to accept.\n");
  }
  if (!result.fails_build) {
    return exit_pass;
  }
  print_note("the comparison still fails");
  for (const Finding& finding : result.findings) {
    if (breaks_build(result, finding)) {
      print_note(
          fmt::format("  {}: {}", finding.function.empty() ? finding.rule : finding.function, finding.cause));
    }
  }
  return exit_fail;
}

}  // namespace profgate::cli
