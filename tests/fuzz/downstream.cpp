#include "fuzz/downstream.hpp"

#include "profgate/history/trend.hpp"
#include "profgate/policy/load.hpp"
#include "profgate/report/profile_view.hpp"
#include "profgate/report/trend_formats.hpp"
#include "profgate/snapshot/snapshot.hpp"
#include "profgate/util/error.hpp"

namespace profgate::fuzz {
namespace {

constexpr auto fixed_today = "2026-06-01";

std::string_view pick(const std::vector<std::string_view>& formats, std::uint64_t dice) {
  return formats[dice % formats.size()];
}

/// For a step that has no right to refuse.
template <typename Step>
auto without_error(const Step& step) {
  try {
    return step();
  } catch (const Error& error) {
    throw Fault(error.what());
  }
}

void show(Evidence evidence, std::uint64_t dice) {
  const EvidenceView view = without_error([&] { return view_evidence(evidence, {.raw = dice % 7 < 2}); });
  try {
    static_cast<void>(render_profile({&view, 1}, pick(profile_format_names(), dice), {}));
  } catch (const Error&) {
    promise(pick(profile_format_names(), dice) == "folded",
            "only folded stacks need more than any profile has");
  }
}

}  // namespace

void promise(bool holds, const char* what) {
  if (!holds) {
    throw Fault(what);
  }
}

const Policy& default_policy() {
  static const Policy policy = load_policy("default");
  return policy;
}

Result judge_pair(const Evidence& base, const Evidence& candidate, const Policy& policy,
                  const std::string& patch) {
  Workload workload{.base = copy_evidence(base), .candidate = copy_evidence(candidate)};
  const JudgeOptions options{.patch = parse_patch(patch, "change.diff"), .today = fixed_today};
  return describe(judge(normalised({&workload, 1}), policy, options),
                  {.patch = options.patch, .full_detail = true});
}

void check_result(Result result, std::uint64_t dice) {
  drop_invalid_text(result);
  const auto format = pick(result_format_names(), dice);
  without_error([&] {
    std::string report = render_result(result, format, {});
    if (format == "json") {
      promise(read_result({"result.json", std::move(report)}).verdict == result.verdict,
              "a saved result keeps its verdict");
    }
  });
}

void check_evidence(const Evidence& evidence, const Evidence& other, std::uint64_t dice) {
  show(without_error([&] { return copy_evidence(evidence); }), dice);
  promise(judge_pair(evidence, evidence, default_policy()).verdict != Verdict::fail,
          "a profile does not fail against itself");
  const bool is_base = dice % 11 < 5;
  check_result(judge_pair(is_base ? evidence : other, is_base ? other : evidence, default_policy()), dice);
}

void check_trend(const std::string& source, std::uint64_t dice) {
  const TrendResult result = analyse_trend(source, default_policy(), {.today = fixed_today});
  without_error([&] { return render_trend(result, pick(trend_format_names(), dice), {}); });
}

}  // namespace profgate::fuzz
