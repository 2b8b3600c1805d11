// Which part of its image a thread's counts go to. Each part that it has open has a sheet of its own.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "counter/x86_64/image.hpp"
#include "counter/x86_64/sheet.hpp"
#include "counter/x86_64/tracee.hpp"

namespace profgate::counter {

/// The thread must be stopped between units of translation. A change may inject system calls, so the caller
/// must then set the thread's registers, and point gs at `sheet()`.
class ThreadParts {
 public:
  ThreadParts(Tracee thread, Stops& stops, std::shared_ptr<Image> image, Part::Kind first);

  [[nodiscard]] const std::shared_ptr<Image>& image() const { return image_; }
  [[nodiscard]] Sheet& sheet() { return current().sheet; }
  /// See Sheet::depart.
  void depart(const Position& position);

  [[nodiscard]] bool is_starting_up() const { return own_.tally->kind == Part::Kind::startup; }
  void apply(Marker::Action action);
  /// Whether it has yet to follow the leading region's start or end.
  [[nodiscard]] bool is_behind() const { return !is_starting_up() && own_.tally != &part_to_follow(); }
  /// Ends the start-up, or follows the leading region.
  void catch_up();

  /// The dynamic loader binds a symbol when it is first called, which is start-up work done late.
  void begin_binding();
  /// Goes on with the lookup that `begin_binding` interrupted.
  void end_binding();
  [[nodiscard]] bool is_binding() const { return !binding_sites_.empty(); }

  /// Hands all its counts to the image. The thread may be gone.
  void end();

 private:
  struct OpenPart {
    Sheet sheet;
    Tally* tally;
  };

  [[nodiscard]] OpenPart& current();
  [[nodiscard]] OpenPart open(Part::Kind kind);
  void close(OpenPart& part);
  [[nodiscard]] Tally& part_to_follow() const;
  void set_in_region(bool in_region);
  void end_region();

  Tracee thread_;
  Stops* stops_;
  std::shared_ptr<Image> image_;
  OpenPart own_;
  std::optional<OpenPart> region_;
  std::optional<OpenPart> binding_;
  bool in_region_ = false;
  bool has_reached_marker_ = false;
  std::vector<std::uint32_t> binding_sites_;
};

}  // namespace profgate::counter
