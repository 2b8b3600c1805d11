profgate_module(report USES history record verdict LIBRARIES Boost::json dep::pugixml)
target_compile_options(profgate_report PRIVATE -Wno-overlength-strings) # The embedded files.

# A Content-Security-Policy names each inline script and style by its SHA-256, in base 64.
function(profgate_policy_hash path result)
  set(alphabet ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/)
  file(READ "${path}" text)
  string(SHA256 hex "${text}")
  set(encoded "")
  foreach(start RANGE 0 63 3) # Three hexadecimal digits make two characters.
    string(SUBSTRING "${hex}00" ${start} 3 digits)
    foreach(shift 6 0)
      math(EXPR index "(0x${digits} >> ${shift}) & 63")
      string(SUBSTRING ${alphabet} ${index} 1 character)
      string(APPEND encoded ${character})
    endforeach()
  endforeach()
  string(SUBSTRING "${encoded}" 0 43 encoded)
  set(${result} "${encoded}=" PARENT_SCOPE)
endfunction()

# Every page, style and script under web/ becomes a row of the table in common/html.cpp.
file(GLOB_RECURSE assets CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/web" web/*.html web/*.css web/*.js)
list(FILTER assets EXCLUDE REGEX "^node_modules/")
set(rows "")
foreach(asset ${assets})
  profgate_embed(src/report/web/${asset})
  profgate_policy_hash("${CMAKE_CURRENT_SOURCE_DIR}/web/${asset}" hash)
  string(APPEND rows "{\"${asset}\", \"${hash}\",\n#include \"src/report/web/${asset}.inc\"\n},\n")
endforeach()
file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/embedded/web_assets.inc" CONTENT "@rows@" @ONLY)
