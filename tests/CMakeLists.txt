# Unit tests call the libraries; end-to-end tests run the real binary.
find_package(GTest CONFIG REQUIRED)

file(GLOB_RECURSE unit_sources CONFIGURE_DEPENDS unit/*.cpp)
add_executable(profgate_unit_tests ${unit_sources})
target_include_directories(profgate_unit_tests PRIVATE "${PROJECT_SOURCE_DIR}/src" unit)
target_link_libraries(profgate_unit_tests PRIVATE profgate_cli GTest::gmock GTest::gtest_main)
add_test(NAME unit COMMAND profgate_unit_tests --gtest_brief=1 WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")

find_program(PYTEST NAMES pytest-3 pytest REQUIRED)
add_test(NAME end_to_end COMMAND "${PYTEST}" -n auto e2e WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
set_tests_properties(end_to_end PROPERTIES ENVIRONMENT "PROFGATE=$<TARGET_FILE:profgate>" TIMEOUT 1500)
