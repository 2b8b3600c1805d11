# Finds each third-party library and gives it a target named dep::NAME.
if(PROFGATE_STATIC)
  set(CMAKE_FIND_LIBRARY_SUFFIXES .a)
  set(Boost_USE_STATIC_LIBS ON)
  add_link_options(-static)
endif()

find_package(Threads REQUIRED)
find_package(Boost 1.81 CONFIG REQUIRED COMPONENTS json program_options)
find_package(fmt 9 CONFIG REQUIRED)

# profgate_dependency(NAME HEADER LIBRARY...)
# The libraries' own CMake packages name only their shared builds, under names that vary by version.
function(profgate_dependency name header)
  find_path(${name}_INCLUDE_DIR ${header} REQUIRED)
  add_library(dep::${name} INTERFACE IMPORTED)
  target_include_directories(dep::${name} INTERFACE ${${name}_INCLUDE_DIR})
  foreach(library ${ARGN})
    find_library(${library}_LIBRARY ${library} REQUIRED)
    target_link_libraries(dep::${name} INTERFACE ${${library}_LIBRARY})
  endforeach()
endfunction()

profgate_dependency(elf libelf.h dw elf z)
profgate_dependency(iberty libiberty/demangle.h iberty)
profgate_dependency(protozero protozero/pbf_reader.hpp)
profgate_dependency(pugixml pugixml.hpp pugixml)
profgate_dependency(re2 re2/re2.h re2)
profgate_dependency(yaml yaml-cpp/yaml.h yaml-cpp)
profgate_dependency(zlib zlib.h z)
profgate_dependency(zydis Zydis/Zydis.h Zydis Zycore)

# Static libraries do not bring their own dependencies. Only newer builds of elfutils use zstd.
if(PROFGATE_STATIC)
  profgate_dependency(decompressors bzlib.h bz2 lzma)
  find_library(zstd_LIBRARY zstd)
  add_library(profgate_elfutils_search_tree STATIC "${CMAKE_CURRENT_LIST_DIR}/elfutils_search_tree.cpp")
  target_link_libraries(dep::elf INTERFACE profgate_elfutils_search_tree dep::decompressors
                                           $<$<BOOL:${zstd_LIBRARY}>:${zstd_LIBRARY}>)
  # Newer versions of RE2 use Abseil, whose many libraries use one another. The linker takes what it needs.
  cmake_path(GET re2_LIBRARY PARENT_PATH re2_folder)
  file(GLOB abseil "${re2_folder}/libabsl_*.a")
  if(abseil)
    list(JOIN abseil , abseil)
    target_link_libraries(dep::re2 INTERFACE "$<LINK_GROUP:RESCAN,${abseil}>")
  endif()
endif()

# Distributions ship no static fmt; its shared build keeps the heavy headers out of everyday compiles.
add_library(dep::fmt INTERFACE IMPORTED)
target_link_libraries(dep::fmt INTERFACE $<IF:$<BOOL:${PROFGATE_STATIC}>,fmt::fmt-header-only,fmt::fmt>)
