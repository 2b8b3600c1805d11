#include "report/result/annotations.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "profgate/util/lists.hpp"
#include "report/common/source_link.hpp"
#include "report/common/unique_ids.hpp"
#include "report/result/headline.hpp"
#include "report/result/wording.hpp"

namespace profgate::report {
namespace {

Location annotated_line(const Finding& finding) {
  for (const Location& place :
       {finding.location, finding.suspect ? finding.suspect->location : Location{}, finding.rule_location}) {
    if (std::string path = repository_path(place.file); !path.empty()) {
      return {std::move(path), std::max(place.line, 1U)};
    }
  }
  return {.line = 1};
}

Annotation::Level annotation_level(const Result& result, const Finding& finding) {
  if (breaks_build(result, finding)) {
    return Annotation::Level::error;
  }
  return finding.status == Status::accepted ? Annotation::Level::note : Annotation::Level::warning;
}

std::vector<std::string> message_lines(std::vector<std::string> sentences) {
  keep_first(sentences, 10);
  for (std::string& sentence : sentences) {
    sentence = plain_text(clip(sentence, 600));
  }
  return sentences;
}

Annotation annotate(const Result& result, const Finding& finding, UniqueIds& ids) {
  const std::string subject = workload_prefix(result, finding.workload) + finding_subject(finding);
  const std::string rule = plain_text(clip(finding.rule, 200));
  std::vector<std::string> details = finding_details(finding);
  details.front().insert(0, subject + ": ");
  return {.level = annotation_level(result, finding),
          .rule = rule.empty() ? "profgate" : rule,
          .title = plain_text(fmt::format("profgate {}: {}", name_of(finding.status), subject)),
          .message = message_lines(std::move(details)),
          .location = annotated_line(finding),
          .fingerprint = ids.next(finding_identity(finding))};
}

}  // namespace

std::vector<Annotation> annotations_of(const Result& result) {
  constexpr std::size_t most = 1000;
  std::vector<Annotation> annotations;
  UniqueIds ids;
  for (const Finding& finding : result.findings) {
    if (annotations.size() + 1 < most && finding.status != Status::improved &&
        needs_own_entry(result, finding)) {
      annotations.push_back(annotate(result, finding, ids));
    }
  }
  for (const LoneWorkload& removed : first_items(result.removed_workloads, most - 1 - annotations.size())) {
    const std::string subject = workload_code(removed.name);
    annotations.push_back({.level = Annotation::Level::warning,
                           .rule = "removed",
                           .title = plain_text("profgate warn: " + subject),
                           .message = message_lines({subject + " was removed, so it is no longer gated"}),
                           .location = {.line = 1},
                           .fingerprint = ids.next("removed\n" + removed.name)});
  }
  const auto level = result.fails_build ? Annotation::Level::error : Annotation::Level::warning;
  if (result.verdict != Verdict::pass && std::ranges::count(annotations, level, &Annotation::level) == 0) {
    annotations.insert(annotations.begin(), {.level = level,
                                             .rule = "verdict",
                                             .title = fmt::format("profgate {}", name_of(result.verdict)),
                                             .message = message_lines({headline(result)}),
                                             .location = {.line = 1},
                                             .fingerprint = ids.next("verdict")});
  }
  return annotations;
}

}  // namespace profgate::report
