// Each binary format's part of dump_records(), with the same contract.
#pragma once

#include "profgate/readers/dump.hpp"

namespace profgate::readers {

void dump_gcov(const Input& file, const DumpOptions& options, std::string& out);
void dump_gmon(const Input& file, const DumpOptions& options, std::string& out);
void dump_monout(const Input& file, const DumpOptions& options, std::string& out);

}  // namespace profgate::readers
