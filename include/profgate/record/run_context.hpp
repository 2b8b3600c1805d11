// What every step of a recording shares.
#pragma once

#include <functional>
#include <string_view>

#include "profgate/util/command.hpp"
#include "profgate/util/launcher.hpp"
#include "profgate/util/temporary_folder.hpp"

namespace profgate {

/// Make it first, while profgate is small (see Launcher), and after defer_interrupts().
struct RunContext {
  /// Told what is about to happen.
  std::function<void(std::string_view)> progress;
  /// Told what has happened, if the user should still see it afterwards.
  std::function<void(std::string_view)> note;
  TemporaryFolder scratch{};
  Launcher launcher{scratch.path()};
  Launcher second_launcher{};  ///< For a command that runs beside another.

  [[nodiscard]] Launcher& launcher_of(std::size_t side) { return side == 0 ? launcher : second_launcher; }
};

}  // namespace profgate
