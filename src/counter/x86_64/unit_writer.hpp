// Writes the translation of a drafted unit.
#pragma once

#include <cstdint>

#include "counter/x86_64/draft.hpp"
#include "counter/x86_64/translation.hpp"

namespace profgate::counter {

/// Adds a Unit, whose first block starts just where `translation.hot` stands. Its links are left unlinked.
void write_unit(Translation& translation, const Draft& draft, std::uint32_t mapping, CodeReader& code);

/// Writes the jump or call to the landing for the key in rcx. Needs r11 and rcx borrowed.
void write_lookup(Assembler& out, bool is_call);

}  // namespace profgate::counter
