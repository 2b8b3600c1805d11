#include "profgate/readers/dump.hpp"

#include <fmt/core.h>

#include "profgate/snapshot/snapshot.hpp"
#include "profgate/util/error.hpp"
#include "profgate/util/text.hpp"
#include "readers/dumpers.hpp"
#include "readers/loader/recognise.hpp"

namespace profgate {

void dump_records(const Input& file, const DumpOptions& options, std::string& out) {
  using namespace readers;
  const loader::KnownFormat* known = loader::recognise(file.content());
  const Format* format = known ? known->format : nullptr;
  // These two may have no magic number, so a damaged one is known only by its name.
  const auto is_damaged = [&](std::string_view name) {
    return !known && !file.content().empty() && base_name(file.name()).starts_with(name);
  };
  if (format == &gcov_format) {
    dump_gcov(file, options, out);
  } else if (format == &gmon_format || is_damaged("gmon.")) {
    dump_gmon(file, options, out);
  } else if (format == &monout_format || is_damaged("mon.out")) {
    dump_monout(file, options, out);
  } else if (format || is_snapshot(file.content())) {
    throw Error({.file = file.name()},
                fmt::format("is {}, and only a .gcno, .gcda, gmon.out or mon.out has records to list",
                            format ? fmt::format("in the format {}", as_code(format->name)) : "a snapshot"),
                "`profgate show` displays any profile");
  } else {
    throw loader::not_a_profile(file);
  }
}

}  // namespace profgate
