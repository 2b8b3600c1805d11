#include "readers/gcov/pairing.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "profgate/util/hash.hpp"
#include "profgate/util/text.hpp"
#include "readers/gcov/records.hpp"

namespace profgate::readers::gcov {
namespace {

std::string_view without_extension(std::string_view path) {
  const auto dot = base_name(path).rfind(".gc");
  return dot == std::string_view::npos ? path : path.substr(0, folder_of(path).size() + dot);
}

/// The parts of the object's path, last first. -fprofile-dir writes "/b/obj/s" as "#b#obj#s".
std::vector<std::string_view> path_parts(std::string_view path) {
  std::vector<std::string_view> parts;
  for (const auto part : split(without_extension(path), '/')) {
    std::ranges::copy(split(part, '#'), std::back_inserter(parts));
  }
  std::ranges::reverse(parts);
  parts.emplace_back("/");  // Lets a whole path beat the end of a longer one.
  return parts;
}

std::string object_name(std::string_view path) { return std::string(path_parts(path).front()); }

std::uint32_t stamp_of(const Input& file) { return RecordReader(file).header().stamp; }

class NotesIndex {
 public:
  void add(const Input& notes) {
    std::uint64_t key = stamp_of(notes);
    for (const auto part : path_parts(notes.name())) {
      key = stable_hash(part, key);
      by_stamp_and_suffix_.try_emplace(key, notes_.size());
    }
    notes_.push_back(notes);
  }

  [[nodiscard]] const Input* find(const Input& data) const {
    const Input* best = nullptr;
    std::uint64_t key = stamp_of(data);
    for (const auto part : path_parts(data.name())) {
      key = stable_hash(part, key);
      const auto found = by_stamp_and_suffix_.find(key);
      if (found == by_stamp_and_suffix_.end()) {
        break;
      }
      best = &notes_[found->second];
    }
    return best;
  }

  [[noreturn]] void throw_unpaired(const Input& data) const {
    const std::string name = object_name(data.name());
    const auto likeness = [&](const Input& notes) {
      return object_name(notes.name()) != name
                 ? 0
                 : 1 + shared_path_suffix(without_extension(notes.name()), without_extension(data.name()));
    };
    const auto nearest = std::ranges::max_element(notes_, {}, likeness);
    if (nearest == notes_.end() || likeness(*nearest) == 0) {
      throw Error({.file = data.name()}, fmt::format("its notes file, {}.gcno, was not found", name),
                  "the compiler writes it beside the object file when given --coverage; name a folder that "
                  "holds both files, and delete .gcda files of code that is no longer built");
    }
    throw Error({.file = data.name()},
                fmt::format("stamp mismatch: it has {:08x}, and {} has {:08x}", stamp_of(data),
                            nearest->name(), stamp_of(*nearest)),
                "the program was rebuilt after it ran; delete the .gcda files and run it again");
  }

 private:
  std::vector<Input> notes_;
  std::map<std::uint64_t, std::size_t> by_stamp_and_suffix_;
};

/// Adds the notes under `folders` that are named like one of the data files.
void add_notes_folders(NotesIndex& index, std::span<const std::string> folders, std::span<const Input> data) {
  namespace fs = std::filesystem;
  std::set<std::string> wanted;
  for (const Input& file : data) {
    wanted.insert(object_name(file.name()));
  }
  for (const std::string& folder : folders) {
    std::set<std::string> paths;
    std::error_code error;
    for (fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied, error);
         !error && entry != fs::end(entry); entry.increment(error)) {
      if (entry->path().extension() == ".gcno" && wanted.contains(object_name(entry->path().native()))) {
        paths.insert(entry->path().native());
      }
    }
    if (error) {
      throw Error(fmt::format("cannot search {} for .gcno files: {}", folder, error.message()),
                  "name the folder in which the program was built");
    }
    for (const std::string& path : paths) {
      const Input notes = Input::open(path);
      if (is_gcov_file(notes.content())) {
        index.add(notes);
      }
    }
  }
}

/// What is left of each path without the end that all share.
std::vector<std::string_view> distinct_roots(std::span<const ObjectFiles* const> copies) {
  const std::string& first = copies.front()->data->name();
  auto shared = std::ssize(first);
  for (const ObjectFiles* copy : copies) {
    const std::string& path = copy->data->name();
    shared = std::mismatch(first.rbegin(), first.rbegin() + shared, path.rbegin(), path.rend()).first -
             first.rbegin();
  }
  std::vector<std::string_view> roots;
  for (const ObjectFiles* copy : copies) {
    roots.emplace_back(copy->data->name().begin(), copy->data->name().end() - shared);
  }
  return roots;
}

}  // namespace

std::vector<ObjectFiles> pair_files(const ReadRequest& request) {
  std::vector<Input> notes;
  std::vector<Input> data;
  NotesIndex index;
  for (const Input& file : request.files) {
    if (RecordReader(file).header().is_notes) {
      index.add(notes.emplace_back(file));
    } else {
      data.push_back(file);
    }
  }
  add_notes_folders(index, request.options.notes_folders, data);

  std::vector<ObjectFiles> objects;
  std::set<std::string_view> paired;
  for (const Input& file : data) {
    const Input* found = index.find(file);
    if (!found) {
      index.throw_unpaired(file);
    }
    objects.push_back({*found, file});
    paired.insert(found->name());
  }
  for (const Input& file : notes) {
    if (!paired.contains(file.name())) {
      objects.push_back({file, std::nullopt});
    }
  }
  return objects;
}

std::vector<std::vector<ObjectFiles>> split_into_runs(std::vector<ObjectFiles> objects) {
  // Each run may have brought its own copy of the notes, so they are told apart by what they hold.
  std::map<std::tuple<std::string, std::size_t, std::uint32_t>, std::vector<const ObjectFiles*>> copies;
  for (const ObjectFiles& object : objects) {
    if (object.data) {
      copies[{object_name(object.notes.name()), object.notes.content().size(), stamp_of(*object.data)}]
          .push_back(&object);
    }
  }
  const auto roots =
      copies.empty() ? std::vector<std::string_view>() : distinct_roots(copies.begin()->second);
  const auto is_whole = [&](const auto& entry) {
    const auto content = [](const ObjectFiles* object) { return object->notes.content(); };
    const auto same_notes = [&](const ObjectFiles* object) {
      return object->notes.name() == entry.second.front()->notes.name() ||
             content(object) == content(entry.second.front());
    };
    return distinct_roots(entry.second) == roots && std::ranges::all_of(entry.second, same_notes);
  };
  if (roots.size() < 2 || !std::ranges::all_of(copies, is_whole)) {
    return {std::move(objects)};
  }
  std::vector<std::vector<ObjectFiles>> runs(roots.size());
  for (std::size_t run = 0; run < runs.size(); ++run) {
    for (const auto& [identity, files] : copies) {
      runs[run].push_back(*files[run]);
    }
  }
  std::ranges::copy_if(objects, std::back_inserter(runs.front()),
                       [](const ObjectFiles& object) { return !object.data; });
  return runs;
}

}  // namespace profgate::readers::gcov
