profgate_module(harness USES counter LIBRARIES Boost::json dep::pugixml)

set(preload_folder "${PROJECT_BINARY_DIR}/src/preload")
add_dependencies(profgate_harness profgate_agent profgate_fast_clock)
# The hash changes with the libraries, which compiler caches cannot see inside an .incbin.
file(GLOB preload_sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/src/preload/*")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${preload_sources})
set(preload_hash "")
foreach(source ${preload_sources})
  file(SHA1 "${source}" hash)
  string(SHA1 preload_hash "${preload_hash}${hash}")
endforeach()
set_source_files_properties(
  preloaded.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
  COMPILE_DEFINITIONS "PROFGATE_PRELOAD_FOLDER=\"${preload_folder}\";PROFGATE_PRELOAD_HASH=\"${preload_hash}\""
  OBJECT_DEPENDS "${preload_folder}/agent.so;${preload_folder}/fast_clock.so")
