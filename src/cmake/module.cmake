# Compiler settings, and the functions that each module's CMakeLists.txt calls.
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers
                    $<$<BOOL:${PROFGATE_WERROR}>:-Werror>)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # GCC 12 warns wrongly on "text" + std::string (bug 105329), on nested aggregates that hold strings,
  # and, in a unity build, on private types that it takes to be in a header.
  add_compile_options(-Wno-restrict -Wno-maybe-uninitialized -Wno-subobject-linkage)
else()
  add_compile_options(-Wno-deprecated-declarations) # raised inside libstdc++ 12's stable_sort
endif()
if(PROFGATE_SANITIZERS)
  add_compile_options(-fsanitize=${PROFGATE_SANITIZERS} -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${PROFGATE_SANITIZERS})
endif()

# profgate_module(NAME [USES module...] [LIBRARIES target...])
# Builds every source under the current folder as the library profgate_NAME.
function(profgate_module name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES;LIBRARIES")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  list(TRANSFORM arg_USES PREPEND profgate_)
  add_library(profgate_${name} STATIC ${sources})
  set_target_properties(profgate_${name} PROPERTIES LINKER_LANGUAGE CXX)
  target_include_directories(profgate_${name} PUBLIC "${PROJECT_SOURCE_DIR}/include"
                             PRIVATE "${PROJECT_SOURCE_DIR}/src" "${PROJECT_BINARY_DIR}/embedded")
  target_link_libraries(profgate_${name} PUBLIC ${arg_USES} dep::fmt PRIVATE ${arg_LIBRARIES})
endfunction()

# profgate_embed(FILE...)
# Lets C++ use a text file as a string literal: #include "rules/default.yml.inc". Paths are from the root.
function(profgate_embed)
  foreach(path ${ARGN})
    file(READ "${PROJECT_SOURCE_DIR}/${path}" text)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/${path}")
    file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/embedded/${path}.inc"
         CONTENT "R\"embedded(@text@)embedded\"\n" @ONLY)
  endforeach()
endfunction()
