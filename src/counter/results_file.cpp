#include "counter/results_file.hpp"

#include <unistd.h>

#include <map>
#include <type_traits>

#include "profgate/util/error.hpp"

namespace profgate::counter {
namespace {

constexpr std::uint64_t ending_order = ~std::uint64_t{0};

/// Moves values in one direction, so that one list of fields serves both.
class ResultsChannel {
 public:
  enum class Direction { write, read };
  ResultsChannel(int file, Direction direction) : file_(file), direction_(direction) {}

  template <class... Values>
  void move_all(Values&... values) {
    (move(values), ...);
  }

 private:
  void move(CodeObject& object) { move_all(object.path, object.kind); }
  void move(Part& part) { move_all(part.kind, part.executed, part.calls, part.total); }
  void move(ImageCounts& image) {
    move_all(image.process, image.executable, image.forked, image.sees_allocations, image.threads,
             image.objects, image.parts);
  }

  template <class Value>
  void move(Value& value) {
    if constexpr (std::is_trivially_copyable_v<Value>) {
      move_bytes(&value, sizeof value);
    } else {
      std::size_t size = value.size();
      move(size);
      value.resize(size);
      if constexpr (std::is_trivially_copyable_v<typename Value::value_type>) {
        move_bytes(value.data(), size * sizeof(typename Value::value_type));
      } else {
        for (auto& item : value) {
          move(item);
        }
      }
    }
  }

  void move_bytes(void* bytes, std::size_t size) const {
    const auto moved =
        direction_ == Direction::write ? ::write(file_, bytes, size) : ::read(file_, bytes, size);
    if (moved != static_cast<ssize_t>(size)) {
      throw Error("the process that counts it ended unexpectedly");
    }
  }

  int file_;
  Direction direction_;
};

}  // namespace

void write_image(int file, std::uint64_t order, ImageCounts image) {
  ResultsChannel(file, ResultsChannel::Direction::write).move_all(order, image);
}

void write_ending(int file, std::string unsupported, bool randomised) {
  std::uint64_t order = ending_order;
  ResultsChannel(file, ResultsChannel::Direction::write).move_all(order, unsupported, randomised);
}

CountedRun read_results(int file) {
  ::lseek(file, 0, SEEK_SET);
  ResultsChannel channel(file, ResultsChannel::Direction::read);
  CountedRun run;
  std::map<std::uint64_t, ImageCounts> images;
  try {
    std::uint64_t order = 0;
    for (channel.move_all(order); order != ending_order; channel.move_all(order)) {
      channel.move_all(images[order]);
    }
    channel.move_all(run.unsupported, run.randomised);
  } catch (const Error& error) {
    run.unsupported = error.what();
  }
  if (run.unsupported.empty()) {
    for (auto& [order, image] : images) {
      run.images.push_back(std::move(image));
    }
  }
  return run;
}

}  // namespace profgate::counter
