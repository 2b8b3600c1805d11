// The output of `gcov --json-format`: one document for each object file.
#include <boost/json.hpp>
#include <boost/unordered/unordered_flat_map.hpp>
#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "profgate/util/text.hpp"
#include "readers/gcov/listing.hpp"
#include "readers/gcov/source_path.hpp"
#include "readers/json_members.hpp"

namespace profgate::readers {
namespace gcov {
namespace {

namespace json = boost::json;

class JsonParser {
 public:
  explicit JsonParser(const Input& file) : where_{.file = file.name()}, text_(file.content()) {}

  Listing parse() && {
    json::parse_options options;
    options.allow_invalid_utf8 = true;  // File names are whatever bytes the compiler was given.
    json::stream_parser parser({}, options);
    // With --stdout, the documents of several objects follow one another.
    for (auto rest = trim(text_); !rest.empty(); rest = trim(rest)) {
      parser.reset(json::make_shared_resource<json::monotonic_resource>());
      std::error_code error;
      rest.remove_prefix(parser.write_some(rest.data(), rest.size(), error));
      if (error || !parser.done()) {
        throw_bad(error ? "not valid JSON: " + error.message() : "cut short");
      }
      read_document(parser.release());
    }
    return std::move(listing_);
  }

 private:
  [[noreturn]] void throw_bad(std::string_view problem) const {
    throw Error(where_, problem, "write the report again with `gcov --json-format`");
  }

  [[nodiscard]] const json::array& array(const json::value& object, std::string_view key) const {
    const json::array* found = JsonMembers(object).array(key);
    if (!found) {
      throw_bad(fmt::format("expected a list named '{}'", key));
    }
    return *found;
  }

  [[nodiscard]] double number(const json::value& object, std::string_view key) const {
    const auto found = JsonMembers(object).number(key);
    if (!found) {
      throw_bad(fmt::format("expected a number named '{}'", key));
    }
    return *found;
  }

  [[nodiscard]] std::uint32_t line_number(const json::value& object, std::string_view key) const {
    return static_cast<std::uint32_t>(
        std::clamp<double>(number(object, key), 0, std::numeric_limits<std::uint32_t>::max()));
  }

  void read_document(const json::value& document) {
    if (const auto version = JsonMembers(document).text("gcc_version"); !version.empty()) {
      listing_.set_gcc_version(version);
    }
    for (const json::value& file : array(document, "files")) {
      ListedSource& source = listing_.sources.emplace_back();
      source.path = source_path(JsonMembers(document).text("current_working_directory"),
                                JsonMembers(file).text("file"));
      read_source(file, source);
    }
  }

  void read_source(const json::value& file, ListedSource& source) {
    boost::unordered_flat_map<std::string_view, FunctionId, std::hash<std::string_view>> index;
    for (const json::value& function : array(file, "functions")) {
      const auto symbol = JsonMembers(function).text("name");
      if (symbol.empty()) {
        throw_bad("a function has no name");
      }
      index.emplace(symbol, static_cast<FunctionId>(source.functions.size()));
      source.functions.push_back(
          {std::string(symbol), line_number(function, "start_line"), line_number(function, "end_line"),
           static_cast<std::int64_t>(listing_.checked_count(number(function, "execution_count"), where_))});
    }
    for (const json::value& line : array(file, "lines")) {
      const std::uint32_t place = line_number(line, "line_number");
      // After a lambda, GCC 9 and 10 go on naming it for the lines of the function around it.
      const auto owner = index.find(JsonMembers(line).text("function_name"));
      const bool is_owned = owner != index.end() && place <= source.functions[owner->second].end_line;
      source.lines.push_back({place, listing_.checked_count(number(line, "count"), where_),
                              is_owned ? owner->second : no_function});
    }
  }

  InputPosition where_;
  std::string_view text_;
  Listing listing_;
};

/// The keys come in any order, so those of the top level may all follow the files.
bool sniff_json(std::string_view content) {
  const auto head = trim(content.substr(0, std::size_t{1} << 17U));
  return head.starts_with('{') &&
         (contains(head, R"("unexecuted_block")") || contains(head, R"("blocks_executed")") ||
          (contains(head, R"("gcc_version")") && contains(head, R"("format_version")")));
}

Profile read_json(const ReadRequest& request) {
  return read_listings(request, [](const Input& file) { return JsonParser(file).parse(); });
}

}  // namespace
}  // namespace gcov

const Format gcov_json_format{
    .name = "gcov-json", .tool = "gcov", .sniff = gcov::sniff_json, .read = gcov::read_json};

}  // namespace profgate::readers
