// The tracefiles of LCOV 1 and 2, which gcovr, grcov and llvm-cov also write.
#include <map>

#include "profgate/util/line_cursor.hpp"
#include "profgate/util/text.hpp"
#include "readers/gcov/listing.hpp"
#include "readers/gcov/source_path.hpp"

namespace profgate::readers {
namespace gcov {
namespace {

class TracefileParser {
 public:
  explicit TracefileParser(const Input& file) : lines_(file.content(), file.name()) {}

  Listing parse() && {
    for (std::string_view rest; lines_.next(rest);) {
      rest = trim(rest);
      const auto key = take_field(rest, ':');
      if (key == "SF" || key == "KF") {
        require_section(false);
        in_section_ = true;
        listing_.sources.push_back({.path = source_path({}, rest)});
      } else if (key == "end_of_record" || key == "end_of_recordTN") {  // Joined with `cat`.
        finish_section();
      } else if (key == "DA" || key == "FN" || key == "FNDA" || key == "FNL" || key == "FNA") {
        require_section(true);
        read_record(key, rest, listing_.sources.back());
      }
    }
    require_section(false);
    return std::move(listing_);
  }

 private:
  void require_section(bool wanted) const {
    if (in_section_ != wanted) {
      throw Error(lines_.position(), wanted ? "expected an 'SF:' line first" : "expected 'end_of_record'",
                  "the tracefile is cut short or damaged; capture it again");
    }
  }

  std::uint32_t take_line(std::string_view& rest) const {
    return parse_line_number(take_field(rest, ','), lines_.position());
  }
  double take_count(std::string_view& rest) {
    return listing_.parse_count(take_field(rest, ','), lines_.position());
  }

  // 5,12,checksum     The last line and the name may each be missing, and a demangled name has commas.
  [[nodiscard]] ListedFunction parse_extent(std::string_view rest) const {
    ListedFunction function{.line = take_line(rest)};
    if (parse_u64(rest.substr(0, rest.find(',')))) {
      function.end_line = take_line(rest);
    }
    function.symbol = rest;
    return function;
  }

  void read_record(std::string_view key, std::string_view rest, ListedSource& source) {
    if (key == "DA") {
      source.lines.push_back({take_line(rest), take_count(rest)});
    } else if (key == "FN") {
      source.functions.push_back(parse_extent(rest));
    } else if (key == "FNL") {
      const auto index = take_field(rest, ',');
      places_[index] = parse_extent(rest);
    } else {
      if (key == "FNA") {
        instances_.emplace_back(source.functions.size(), take_field(rest, ','));
      }
      const auto calls = static_cast<std::int64_t>(take_count(rest));
      source.functions.push_back({.symbol = std::string(rest), .calls = calls});
    }
  }

  void finish_section() {
    for (const auto& [function, index] : instances_) {
      listing_.sources.back().functions[function].line = places_[index].line;
      listing_.sources.back().functions[function].end_line = places_[index].end_line;
    }
    instances_.clear();
    places_.clear();
    in_section_ = false;
  }

  LineCursor lines_;
  Listing listing_;
  bool in_section_ = false;
  // From LCOV 2.2, an FNL record gives a place an index, and FNA records name the functions there.
  std::map<std::string_view, ListedFunction> places_;
  std::vector<std::pair<std::size_t, std::string_view>> instances_;
};

bool sniff_tracefile(std::string_view content) {
  LineCursor lines(content.substr(0, 16384), {});
  for (std::string_view line; lines.next(line);) {
    line = trim(line);
    if (!line.empty() && !line.starts_with('#') && !line.starts_with("TN:")) {
      return line.starts_with("SF:") || line.starts_with("KF:");
    }
  }
  return false;
}

Profile read_tracefiles(const ReadRequest& request) {
  return read_each(request, [](const Input& file) {
    const Listing listing = TracefileParser(file).parse();
    return profile_of({&listing, 1});
  });
}

}  // namespace
}  // namespace gcov

const Format lcov_format{
    .name = "lcov", .tool = "gcov", .sniff = gcov::sniff_tracefile, .read = gcov::read_tracefiles};

}  // namespace profgate::readers
