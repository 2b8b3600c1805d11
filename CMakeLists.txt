cmake_minimum_required(VERSION 3.25)
project(profgate VERSION 0.1.0 DESCRIPTION "A CI regression gate for performance profiles" LANGUAGES CXX)

option(BUILD_TESTING "Build the tests" ON)
option(PROFGATE_STATIC "Link every library statically" OFF)
option(PROFGATE_WERROR "Treat compiler warnings as errors" OFF)
set(PROFGATE_SANITIZERS "" CACHE STRING "Passed to -fsanitize=")

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")

include(GNUInstallDirs)
include(src/cmake/dependencies.cmake)
include(src/cmake/module.cmake)

# A module may use only those before it.
foreach(module util stats model snapshot symbols counter preload harness readers match diff attribute policy verdict record history report ci cli)
  add_subdirectory(src/${module})
endforeach()
include(src/cmake/install.cmake)

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
