#include "cli/read_options.hpp"

#include "profgate/util/error.hpp"
#include "profgate/util/text.hpp"

namespace profgate::cli {

void add_read_options(Options& options, ReadOptions& target) {
  options
      .list("exe", "FILE", "the executable of a gmon.out, if it is not beside it; may be repeated",
            target.executables)
      .parsed("byte-order", "ORDER", "big or little, for a mon.out", [&target](const std::string& word) {
        if (word != "big" && word != "little") {
          throw Error("--byte-order needs 'big' or 'little', not " + excerpt(word));
        }
        target.byte_order = word == "big" ? std::endian::big : std::endian::little;
      });
}

}  // namespace profgate::cli
