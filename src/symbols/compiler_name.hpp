// A compiler's short name, "gcc 12.2" or "clang 19", from the marks that it leaves. Empty if there is none.
#pragma once

#include <string>
#include <string_view>

namespace profgate::symbols {

/// From the .comment section, which has a mark for each compiler that had a part in the file.
[[nodiscard]] std::string compiler_from_comment(std::string_view comment);
/// From one compilation unit's DW_AT_producer.
[[nodiscard]] std::string compiler_from_producer(std::string_view producer);

}  // namespace profgate::symbols
