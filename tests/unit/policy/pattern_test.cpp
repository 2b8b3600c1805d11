#include "profgate/policy/pattern.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "profgate/policy/load.hpp"

namespace profgate::pattern_test {

struct Case {
  std::string pattern;
  std::string name;
  bool matches;
};

TEST(NamePattern, MatchesWhatAUserMeans) {
  const std::vector<Case> cases{
      {"key_equal", "search::key_equal(char const*, int)", true},
      {"key_equal", "search::my_key_equal(int)", false},
      {"key_equal", "key_equal_fast", false},
      {"Index::find_slot", "_ZN6search5Index9find_slotEi", true},
      {"Index::find_slot", "_ZN6search5Index9find_slotEi.isra.0", true},
      {"Index::find_slot", "search::BigIndex::find_slot(int)", false},
      {"_ZN6search5Index9find_slotEi", "search::Index::find_slot(int)", true},
      {"_ZN6search5Index9find_slotEi", "search::Index::find_slot(long)", false},
      {"_ZN6search*", "_ZN6search5Index9find_slotEi", true},
      {"::parse", "parse(int)", true},
      {"::parse", "json::parse(int)", false},
      {"helper", "app::(anonymous namespace)::helper()", true},
      {"app::helper", "app::(anonymous namespace)::helper()", true},
      {"(anonymous namespace)::helper", "app::(anonymous namespace)::helper()", true},
      {"label", "label[abi:cxx11](int)", true},
      {"Box::get", "char* Box<int>::get<char>(int) const", true},
      {"Box<int>::get", "char* Box<int>::get<char>(int) const", true},
      {"Box::get<char>", "char* Box<int>::get<char>(int) const", true},
      {"Box<long>::get", "char* Box<int>::get<char>(int) const", false},
      {"Box<*>::get", "Box<Pair<int, int> >::get()", true},
      {"Box<Pair<int,int>>::get", "Box<Pair<int, int> >::get()", true},
      {"f(char*)", "f(char*)", true},
      {"f(char *)", "f(char*)", true},
      {"f(char*)", "f(char const&)", false},
      {"f(char*)", "f", true},
      {"f(int, *)", "f(int, char const&)", true},
      {"f(int, *)", "f(long, int)", false},
      {"f(void (*)(int))", "f(void (&)(int))", false},
      {"get()", "Box::get() const", true},
      {"get() const", "Box::get()", false},
      {"operator*", "Vec::operator*(double) const", true},
      {"operator*", "Vec::operator+(Vec const&) const", false},
      {"operator*", "Vec::operator*=(double)", false},
      {"Vec::operator?*", "Vec::operator+(Vec const&) const", true},
      {"operator[]", "Vec::operator[](unsigned long)", true},
      {"operator()", "Less::operator()(int, int) const", true},
      {"operator()(long)", "Less::operator()(int, int) const", false},
      {"operator<", "bool operator< <int>(Box<int> const&, Box<int> const&)", true},
      {"operator<", "operator<<(Out&, int)", false},
      {"operator char*", "Text::operator char const&()", false},
      {"operator new*", "operator new[](unsigned long)", true},
      {"main::{lambda}::operator()", "main::{lambda(int)#2}::operator()(int) const", true},
      {"main::{lambda(int)#1}::operator()", "main::{lambda(int)#2}::operator()(int) const", false},
      {"test_*", "suite::test_parse()", true},
      {"test_?", "test_10", false},
      {"*Map*", "lookup(HashMap const&)", false},
      {"*Map*", "HashMap::lookup(int)", true},
      {"std::*", "std::string mine<int>(int)", false},
      {"vector*", "Box<std::vector<int> >::get()", false},
      {"/^parse_(a|b)$/", "parse_a(int)", true},
      {"/^parse_(a|b)$/", "parse_c(int)", false},
      {"/^std::/", "std::string mine<int>(int)", false},
      {R"(/\(long\)/)", "f(long)", true},
      {R"(what\?)", "whats", false},
  };
  for (const Case& c : cases) {
    SCOPED_TRACE(c.pattern + " on " + c.name);
    const NamePattern pattern({c.pattern});
    const NameForms name(c.name);
    EXPECT_EQ(pattern.matches(name), c.matches);
    if (c.matches && !pattern.keys().empty()) {
      EXPECT_THAT(pattern.keys(), testing::Contains(name.key()));
    }
  }
}

TEST(NamePattern, ACxxNameIsALiteralThatMatchesItself) {
  for (const std::string name :
       {"operator*", "Ptr::operator->*(int)", "Vec::operator*=(double)", "Text::operator char const*() const",
        "f(char**, void (*)(int), int (Foo::*)(), int (*) [3])", "char** make<char*>(int)",
        "main.(*Tree).Insert", "operator,(A, B)", "f(int)::{lambda(char*)#1}::operator()(char*) const",
        "f(int) [clone .cold]"}) {
    SCOPED_TRACE(name);
    const NamePattern pattern({name});
    EXPECT_TRUE(pattern.is_literal());
    EXPECT_TRUE(pattern.matches(NameForms(name)));
    EXPECT_FALSE(pattern.keys().empty());
  }
}

TEST(NamePattern, ExactlyTakesAnyTextAsOneName) {
  for (const std::string name : {"*", "???", "/a./", "a\\*b", "[unknown]", "(below main)", "a<b", "x) y"}) {
    SCOPED_TRACE(name);
    EXPECT_TRUE(NamePattern::exactly(name).matches(NameForms(name)));
    EXPECT_FALSE(NamePattern::exactly(name).matches(NameForms("abc")));
  }
}

TEST(NamePattern, TheDefaultChargesTheLibraryButNotItsNamesakes) {
  const NamePattern charged = load_policy("default").charge_to_caller;
  for (const auto* name :
       {"_ZNSt6vectorIiSaIiEE9push_backERKi", "void std::sort<int*>(int*, int*)", "_Znwm", "_ZdaPv", "free",
        "malloc@plt", "_int_malloc", "__memcpy_avx_unaligned_erms", "__strlen_evex",
        "unlink_chunk.constprop.0", "__gnu_cxx::__ops::__iter_less_iter()", "_ZNKSs4sizeEv"}) {
    EXPECT_TRUE(charged.matches(NameForms(name))) << name;
  }
  for (const auto* name :
       {"Pool::free(void*)", "mystd::x()", "app::std::x()", "free_list", "memcpy_fast", "strip",
        "Pool::operator new(unsigned long)", "std::string mine<int>(int)", "main"}) {
    EXPECT_FALSE(charged.matches(NameForms(name))) << name;
  }
}

TEST(TextPattern, MatchesPathsFromAnyFolder) {
  const std::vector<Case> cases{
      {"src/**", "/home/a/app/src/net/io.cpp", true},
      {"src/**", "mysrc/io.cpp", false},
      {"src/**", "bin/src", false},
      {"src/*.cpp", "src/io.cpp", true},
      {"src/*.cpp", "src/net/io.cpp", false},
      {"src/**/*.cpp", "src/io.cpp", true},
      {"src/**/*.cpp", "src/a/b/io.hpp", false},
      {"src/**.cpp", "src/a/b/io.cpp", true},
      {"./src/", "build/../src/io.cpp", true},
      {"build", "build/../src/io.cpp", false},
      {"io.?pp", "C:\\app\\io.hpp", true},
      {"/usr/include/**", "/opt/usr/include/a.h", false},
      {R"(/_test\.cpp$/)", "src/io_test.cpp", true},
      {"**", "", false},
  };
  for (const Case& c : cases) {
    EXPECT_EQ(TextPattern::for_paths({c.pattern}).matches(c.name), c.matches)
        << c.pattern << " on " << c.name;
  }
}

}  // namespace profgate::pattern_test
