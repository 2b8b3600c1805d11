#include "readers/format.hpp"

#include <vector>

#include "profgate/model/combine.hpp"
#include "profgate/util/parallel.hpp"

namespace profgate::readers {

Profile read_each(const ReadRequest& request, const std::function<Profile(const Input&)>& parse) {
  std::vector<Profile> profiles(request.files.size());
  parallel_for(profiles.size(), [&](std::size_t i) {
    profiles[i] = parse(request.files[i]);
    request.files[i].release(request.files[i].content());
  });
  for (Profile& next : std::span(profiles).subspan(1)) {
    if (request.options.one_run) {
      add_part(profiles.front(), std::move(next));
    } else {
      add_runs(profiles.front(), std::move(next));
    }
  }
  return std::move(profiles.front());
}

}  // namespace profgate::readers
