#include "profgate/history/commits.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "profgate/util/dates.hpp"
#include "profgate/util/process.hpp"
#include "profgate/util/text.hpp"

namespace profgate {
namespace history {
namespace {

/// The commits of some runs, HEAD, and all their ancestors, as far as this clone has them.
class CommitGraph {
 public:
  struct Node {
    std::string hash;
    std::vector<std::size_t> parents;
    std::int64_t date = 0;  ///< As RunLabel::graph_date.
  };

  explicit CommitGraph(const std::set<std::string>& commits) {
    ProcessRequest request{.words = {"git", "rev-list", "--ignore-missing", "--timestamp", "--parents",
                                     "--topo-order", "--reverse", "HEAD"},
                           .environment = {"GIT_NO_LAZY_FETCH=1"},
                           .capture = true};
    std::ranges::copy_if(commits, std::back_inserter(request.words), is_commit_hash);
    request.words.emplace_back("--");
    const ProcessResult result =
        std::ranges::any_of(commits, is_commit_hash) ? run_process(request) : ProcessResult();
    // 1773453600 9fceb02... 1a2b3c4...
    for (const std::string_view line :
         split(result.succeeded() ? std::string_view(result.output) : "", '\n')) {
      if (const auto fields = split(line, ' '); fields.size() >= 2) {
        add(fields);
      }
    }
  }

  /// Parents come before their children.
  [[nodiscard]] const std::vector<Node>& nodes() const { return nodes_; }

  [[nodiscard]] std::optional<std::size_t> find(const std::string& commit) const {
    const auto found = places_.lower_bound(commit);
    return is_commit_hash(commit) && found != places_.end() && found->first.starts_with(commit)
               ? std::optional(found->second)
               : std::nullopt;
  }

  /// A shallow clone knows less than the one that stored the run may have.
  void describe(RunLabel& label) const {
    if (const auto place = find(label.commit)) {
      const Node& node = nodes_[*place];
      label.graph_date = std::max(label.graph_date.value_or(node.date), node.date);
      label.sole_parent = node.parents.size() == 1 ? nodes_[node.parents.front()].hash : label.sole_parent;
    }
  }

 private:
  static bool is_commit_hash(const std::string& text) {
    constexpr std::size_t shortest = 7;
    return text.size() >= shortest && names_commit(text.substr(0, shortest - 1), text);
  }

  void add(std::span<const std::string_view> fields) {
    Node node{.hash = std::string(fields[1]),
              .date = std::min(parse_i64(fields[0]).value_or(0), latest_moment)};
    for (const std::string_view hash : fields.subspan(2)) {
      if (const auto parent = find(std::string(hash))) {
        node.parents.push_back(*parent);
        node.date = std::max(node.date, nodes_[*parent].date + 1);
      }
    }
    places_.emplace(node.hash, nodes_.size());
    nodes_.push_back(std::move(node));
  }

  std::vector<Node> nodes_;
  std::map<std::string, std::size_t> places_;
};

/// Of the lines of commits through HEAD, the one with the most `measured` commits; first parents break ties.
/// Empty if none has any, or if the clone is too shallow to tell.
std::set<std::size_t> main_line(const CommitGraph& graph, const std::set<std::size_t>& measured) {
  const auto commit = measured.empty() ? std::nullopt : find_commit("HEAD");
  const auto head = commit ? graph.find(commit->hash) : std::nullopt;
  if (!head || capture_output({"git", "rev-parse", "--is-shallow-repository"}) != "false") {
    return {};
  }
  const auto& nodes = graph.nodes();
  // Of the best line to each commit: whether it is through HEAD, and how many measured commits it has.
  std::vector<std::pair<bool, std::size_t>> worth(nodes.size());
  const auto best_parent = [&](std::size_t id) {
    return std::ranges::max(nodes[id].parents, {}, [&](std::size_t parent) { return worth[parent]; });
  };
  for (std::size_t id = 0; id < nodes.size(); ++id) {
    worth[id] = nodes[id].parents.empty() ? worth[id] : worth[best_parent(id)];
    worth[id] = {worth[id].first || id == head, worth[id].second + measured.count(id)};
  }
  auto id = static_cast<std::size_t>(std::ranges::max_element(worth) - worth.begin());
  if (worth[id].second == 0) {
    return {};
  }
  std::set<std::size_t> line{id};
  while (!nodes[id].parents.empty()) {
    line.insert(id = best_parent(id));
  }
  return line;
}

}  // namespace
}  // namespace history

std::optional<Commit> find_commit(const std::string& reference) {
  const std::string line = capture_output({"git", "log", "-1", "--no-show-signature", "--format=%H %ct",
                                           "--end-of-options", reference + "^{commit}", "--"})
                               .value_or("");
  const auto fields = split(line, ' ');
  const auto date = fields.size() == 2 ? parse_i64(fields[1]) : std::nullopt;
  return date ? std::optional(Commit{.hash = std::string(fields[0]), .date = *date}) : std::nullopt;
}

void place_in_commit_graph(std::span<RunLabel> labels) {
  std::set<std::string> commits;
  std::ranges::transform(labels, std::inserter(commits, commits.end()), &RunLabel::commit);
  const history::CommitGraph graph(commits);
  std::ranges::for_each(labels, [&](RunLabel& label) { graph.describe(label); });
}

void follow_commit_graph(std::vector<StoredRun>& runs) {
  std::set<std::string> commits;
  for (const StoredRun& run : runs) {
    commits.insert(run.label.commit);
  }
  const history::CommitGraph graph(commits);
  std::set<std::size_t> measured;
  for (const std::string& commit : commits) {
    if (const auto place = graph.find(commit)) {
      measured.insert(*place);
    }
  }
  const auto line = history::main_line(graph, measured);
  std::vector<std::size_t> places;
  std::vector<StoredRun> known;
  for (std::size_t i = 0; i < runs.size(); ++i) {
    graph.describe(runs[i].label);
    const auto node = graph.find(runs[i].label.commit);
    runs[i].is_on_side_branch = node && !line.empty() && !line.contains(*node);
    if (runs[i].label.graph_date) {
      places.push_back(i);
      known.push_back(std::move(runs[i]));
    }
  }
  std::ranges::stable_sort(
      known, {}, [](const StoredRun& run) { return std::tie(run.label.workload, run.label.graph_date); });
  for (std::size_t i = 0; i < places.size(); ++i) {
    runs[places[i]] = std::move(known[i]);
  }
}

PinFinder::PinFinder(std::string since)
    : since_(std::move(since)),
      date_(since_.empty() ? std::nullopt : parse_moment(since_)),
      commit_(since_.empty() || date_ ? std::nullopt : find_commit(since_)) {}

bool PinFinder::names(const RunLabel& run) const {
  return !since_.empty() && (is_named(run, since_) || (commit_ && names_commit(commit_->hash, run.commit)));
}

std::optional<Pin> PinFinder::find(std::span<const RunLabel> runs) const {
  const auto first = [&](const auto& wanted) {
    return static_cast<std::size_t>(std::ranges::find_if(runs, wanted) - runs.begin());
  };
  for (const std::size_t named :
       {first([&](const RunLabel& run) { return !since_.empty() && is_named(run, since_); }),
        first([&](const RunLabel& run) { return names(run); })}) {
    if (named < runs.size()) {
      return Pin{named};
    }
  }
  if ((!date_ && !commit_) || !runs.back().date) {
    return std::nullopt;
  }
  const std::size_t next =
      std::min(runs.size() - 1, first([&](const RunLabel& run) {
                 return commit_ ? run.graph_date.value_or(*run.date) >= commit_->date : run.date >= date_;
               }));
  return Pin{next, date_ && *runs[next].date / seconds_per_day == *date_ / seconds_per_day};
}

}  // namespace profgate
