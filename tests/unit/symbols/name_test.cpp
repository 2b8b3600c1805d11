#include "profgate/symbols/name.hpp"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <string>
#include <vector>

namespace profgate {
namespace {

std::string repeated_text(std::string_view piece, std::size_t times) {
  std::string text;
  while (times-- > 0) {
    text += piece;
  }
  return text;
}

TEST(SymbolName, Demangles) {
  const std::vector<std::pair<std::string_view, std::string_view>> cases = {
      {"_ZN2ns1fEi.isra.0", "ns::f(int) [clone .isra.0]"},
      {"__ZN2ns1fEi", "ns::f(int)"},
      {"._ZN2ns1fEi", "ns::f(int)"},
      {"_Znwm@plt", "operator new(unsigned long)@plt"},
      {"_Znwm@@GLIBCXX_3.4", "operator new(unsigned long)@@GLIBCXX_3.4"},
      {"_ZN4core3fmt5write17h5a1e0c3d9b7f2468E", "core::fmt::write"},
      {"_RNvCs1234_5crate4work", "crate::work"},
      {"_Zoo", "operator||"},
      {"_Z", "_Z"},
      {"f.isra.0", "f.isra.0"},
      {".main", ".main"},
      {"i", "i"},
      {"", ""},
  };
  for (const auto& [symbol, expected] : cases) {
    EXPECT_EQ(demangle(symbol), expected);
  }
}

TEST(SymbolName, SplitsClones) {
  struct Case {
    std::string_view symbol, original;
    bool is_piece = false;
  };
  const std::vector<Case> cases = {
      {"f.constprop.0.isra.0", "f"},
      {"f.part.0.lto_priv.1", "f", true},
      {"f.cold", "f", true},
      {"f.isra.0.cold.3", "f", true},
      {"_ZL1fi.__uniq.1234.llvm.987", "_ZL1fi"},
      {"f.localalias", "f"},
      {"helper.1", "helper"},
      {"helper.1.constprop.0", "helper"},
      {"f(int) [clone .isra.0] [clone .cold]", "f(int)", true},
      {"f(int) [clone ._omp_fn.0]", "f(int) [clone ._omp_fn.0]"},
      {"f._omp_fn.0", "f._omp_fn.0"},
      {"memcpy@@GLIBC_2.14", "memcpy"},
      {"memcpy@plt", "memcpy", true},
      {"memcpy$plt", "memcpy", true},
      {"main.alpha", "main.alpha"},
      {"main.init.0", "main.init.0"},
      {"bytes.clone", "bytes.clone"},
      {"[libc.so.6]", "[libc.so.6]"},
      {".cold", ".cold"},
      {"sha256", "sha256"},
      {"", ""},
  };
  for (const Case& c : cases) {
    SCOPED_TRACE(c.symbol);
    EXPECT_EQ(split_clone(c.symbol).original, c.original);
    EXPECT_EQ(split_clone(c.symbol).is_piece, c.is_piece);
  }
}

TEST(SymbolName, HasTheSamePartsMangledOrNot) {
  struct Case {
    std::string_view symbol, qualified, plain, own;
  };
  const std::vector<Case> cases = {
      {"_ZNK2ns3BoxIiE3getEv.isra.0", "ns::Box<int>::get", "ns::Box::get", "get"},
      {"_Z3maxIjET_S0_S0_", "max<unsigned int>", "max", "max"},
      {"_ZN12_GLOBAL__N_14stepEv", "(anonymous namespace)::step", "step", "step"},
      {"_Z4nameB5cxx11v", "name", "name", "name"},
      {"_ZZ4mainENKUliE_clEi", "main::{lambda(int)#1}::operator()", "main::{lambda}::operator()",
       "operator()"},
      {"_ZZ4mainENK3$_0clEi", "main::$_0::operator()", "main::{lambda}::operator()", "operator()"},
      {"_ZZNK1A1fEiEN5Local1gEv", "A::f::Local::g", "A::f::Local::g", "g"},
      {"_ZlsIiER1AS1_T_", "operator<< <int>", "operator<<", "operator<<"},
      {"_ZltIiEb1AT_", "operator< <int>", "operator<", "operator<"},
      {"_ZgtIiEb1AT_", "operator><int>", "operator>", "operator>"},
      {"_ZN1AptEv", "A::operator->", "A::operator->", "operator->"},
      {"_Znam", "operator new[]", "operator new[]", "operator new[]"},
      {"_ZNK1AcvN2ns1BEEv", "A::operator ns::B", "A::operator ns::B", "operator ns::B"},
      {"_ZN1AD2Ev", "A::~A", "A::~A", "~A"},
      {"_Z4pickIiEPFvcET_", "pick<int>", "pick", "pick"},
      {"_Z4pickIPFvcEERKT_v", "pick<void (*)(char)>", "pick", "pick"},
      {"_Z1fIiEDTplfp_fp_ET_", "f<int>", "f", "f"},
      {"_Z1fILi1EEN2ifIXltT_Li3EEE1tEv", "f<1>", "f", "f"},
      {"_ZThn8_N1A1fEv", "non-virtual thunk to A::f", "non-virtual thunk to A::f", "f"},
      {"_ZN4core3fmt5write17h5a1e0c3d9b7f2468E.llvm.12", "core::fmt::write", "core::fmt::write", "write"},
      {"core::fmt::write::h5a1e0c3d9b7f2468", "core::fmt::write", "core::fmt::write", "write"},
      {"<a::V<T> as b::Drop>::drop", "<a::V<T> as b::Drop>::drop", "<a::V<T> as b::Drop>::drop", "drop"},
      {"f()::'lambda0'(int)::operator()(int) const", "f::'lambda0'(int)::operator()",
       "f::{lambda}::operator()", "operator()"},
      {".solve", "solve", "solve", "solve"},
      {"memcpy@plt", "memcpy", "memcpy", "memcpy"},
      {"main.(*Tree).Insert", "main.(*Tree).Insert", "main.(*Tree).Insert", "main.(*Tree).Insert"},
      {"(below main)", "(below main)", "(below main)", "(below main)"},
      {"run (app.py:12)", "run (app.py:12)", "run (app.py:12)", "run (app.py:12)"},
  };
  for (const Case& c : cases) {
    for (const std::string& text : {std::string(c.symbol), demangle(c.symbol)}) {
      SCOPED_TRACE(text);
      EXPECT_EQ(qualified_name(text), c.qualified);
      EXPECT_EQ(plain_name(text), c.plain);
    }
    EXPECT_EQ(unqualified(c.plain), c.own);
  }
}

TEST(SymbolName, LosesDetailFirstWhenShortened) {
  constexpr std::string_view symbol =
      "_ZN5store5IndexIiE6insertERKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE";
  const std::vector<std::pair<std::size_t, std::string>> cases = {
      {200, demangle(symbol)},
      {50, "store::Index<int>::insert(std::string const&)"},
      {30, "store::Index<int>::insert"},
      {20, "store::Index::insert"},
      {19, "...::Index::insert"},
      {8, "insert"},
      {5, "in..."},
      {0, ""},
  };
  for (const auto& [width, expected] : cases) {
    EXPECT_EQ(short_name(symbol, width), expected);
  }
  EXPECT_EQ(short_name("größenwahn", 7), "größ...");
}

TEST(SymbolName, DemanglesVeryLongNames) {
  EXPECT_EQ(demangle("_Z10000" + repeated_text("x", 10000) + "v"), repeated_text("x", 10000) + "()");
  EXPECT_EQ(plain_name("_Z1fI" + repeated_text("20abcdefghijklmnopqrst", 500) + "Evv"), "f");
}

TEST(SymbolName, LeavesAbsurdSymbolsAlone) {
  std::string doubling = "_Z1f1aIiiE";
  for (const char previous : std::string_view("0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ")) {
    doubling += fmt::format("S_IS{0}_S{0}_E", previous);
  }
  for (const std::string& symbol :
       {doubling, "_Z1f" + repeated_text("P", 100000) + "i", "_Z1f" + repeated_text("1aI", 30000),
        "_Z1fIiEv" + repeated_text("1aIRT_E", 1500), "_Z1f" + repeated_text("P", 2000000) + "i"}) {
    EXPECT_TRUE(demangle(symbol) == symbol) << symbol.substr(0, 40);
  }
  for (const std::string_view piece : {"(", "<", "{", "a<", "operator", "'lambda", " (*", "::<", ".1"}) {
    EXPECT_LE(short_name(repeated_text(piece, 20000), 40).size(), 40U);
  }
}

TEST(SymbolName, KnowsTheRuntime) {
  for (const auto* symbol :
       {"mcount", "_mcount", ".__mcount", "__mcount_internal", "__fentry__", "mcount@plt"}) {
    EXPECT_TRUE(is_profiler_overhead(symbol)) << symbol;
  }
  for (const auto* symbol : {"mcounter", "main", "_", "", "frame_dummy"}) {
    EXPECT_FALSE(is_profiler_overhead(symbol)) << symbol;
  }
  EXPECT_TRUE(is_startup_stub("frame_dummy"));
  EXPECT_TRUE(is_startup_stub("__do_global_dtors_aux"));
  EXPECT_FALSE(is_startup_stub("init"));
}

}  // namespace
}  // namespace profgate
