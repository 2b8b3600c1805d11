# The libraries that profgate preloads into a measured program. They must load beside any C library and any
# C++ runtime, so they link to neither, and take none of this build's flags.
function(profgate_preload name)
  set(library "${CMAKE_CURRENT_BINARY_DIR}/${name}.so")
  file(GLOB headers CONFIGURE_DEPENDS *.hpp)
  add_custom_command(
    OUTPUT "${library}"
    COMMAND "${CMAKE_CXX_COMPILER}" -std=c++20 -O2 -Wall -Wextra $<$<BOOL:${PROFGATE_WERROR}>:-Werror> -fPIC -shared
            -nostdlib -Wl,-z,now -fvisibility=hidden -ftls-model=initial-exec -fno-exceptions -fno-rtti
            -fasynchronous-unwind-tables -fno-threadsafe-statics -fno-stack-protector -U_FORTIFY_SOURCE
            -U_GLIBCXX_ASSERTIONS "-I${PROJECT_SOURCE_DIR}/src" ${ARGN} -o "${library}" -lgcc
    DEPENDS ${ARGN} ${headers}
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    COMMAND_EXPAND_LISTS VERBATIM)
  add_custom_target(profgate_${name} DEPENDS "${library}")

  # Never built: it gives linters and editors a compile command.
  add_library(profgate_${name}_sources OBJECT EXCLUDE_FROM_ALL ${ARGN})
  target_include_directories(profgate_${name}_sources PRIVATE "${PROJECT_SOURCE_DIR}/src")
endfunction()

profgate_preload(agent agent.cpp catch2.cpp google_benchmark.cpp loaded_code.cpp regions.cpp)
profgate_preload(fast_clock fast_clock.cpp)
