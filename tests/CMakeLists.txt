# Unit tests call the libraries; end-to-end tests run the real binary.
find_package(GTest CONFIG REQUIRED)

# The unit tests replay the fuzz targets under any compiler; only the fuzz preset links libFuzzer.
add_library(profgate_fuzz_targets STATIC fuzz/downstream.cpp fuzz/fixtures.cpp fuzz/profile_targets.cpp
            fuzz/targets.cpp fuzz/tool_targets.cpp)
target_include_directories(profgate_fuzz_targets PUBLIC . PRIVATE "${PROJECT_SOURCE_DIR}/src")
target_link_libraries(profgate_fuzz_targets PUBLIC profgate_cli PRIVATE dep::protozero dep::zlib)
if(PROFGATE_SANITIZERS MATCHES fuzzer)
  add_executable(profgate_fuzz fuzz/main.cpp)
  target_link_libraries(profgate_fuzz PRIVATE profgate_fuzz_targets -fsanitize=fuzzer)
endif()

file(GLOB_RECURSE unit_sources CONFIGURE_DEPENDS unit/*.cpp)
add_executable(profgate_unit_tests ${unit_sources})
target_include_directories(profgate_unit_tests PRIVATE "${PROJECT_SOURCE_DIR}/src" unit)
target_link_libraries(profgate_unit_tests PRIVATE profgate_cli profgate_fuzz_targets GTest::gmock GTest::gtest_main)
add_test(NAME unit COMMAND profgate_unit_tests --gtest_brief=1 WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")

find_program(PYTEST NAMES pytest-3 pytest REQUIRED)
add_test(NAME end_to_end COMMAND "${PYTEST}" -n auto e2e WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
set_tests_properties(end_to_end PROPERTIES ENVIRONMENT "PROFGATE=$<TARGET_FILE:profgate>" TIMEOUT 1500)
