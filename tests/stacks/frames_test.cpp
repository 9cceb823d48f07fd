#include <gtest/gtest.h>

#include <algorithm>
#include <perfscope/analysis/stacks/functions.hpp>
#include <random>

#include "../../plugins/stacks/table.hpp"

namespace {

using perfscope::detail::shortened;
using perfscope::detail::without_signature;

TEST(FunctionNames, LoseTheirSignatures) {
  for (const auto& [whole, name] : std::initializer_list<std::pair<const char*, const char*>>{
           {"(anonymous namespace)::f(int, double*)", "f"},
           {"std::vector<int, A<int> > ns::make<unsigned long>(void (*)(int)) const",
            "ns::make<unsigned long>"},
           {"Grid::operator()(int) const &", "Grid::operator()"},
           {"bool operator< <int>(A<int> const&)", "operator< <int>"},
           {"A::operator->()", "A::operator->"},
           {"operator new[](unsigned long)", "operator new[]"},
           {"void apply_operator<double, 3>(double*)", "apply_operator<double, 3>"},
           {"Solver::build_operator() const", "Solver::build_operator"},
           {"laplace_operator<2, double>::vmult(V&) const", "laplace_operator<2, double>::vmult"},
           {"text[abi:cxx11]()", "text"},
           {"f(int)::{lambda(int)#1}::operator()(int) const", "f::{lambda#1}::operator()"}})
    EXPECT_EQ(without_signature(whole), name);
}

TEST(FunctionNames, AreShortenedFromTheInsideOut) {
  const char* const name = "Kokkos::For<Functor<View<double>>, Policy<int>>::operator<<";
  EXPECT_EQ(shortened(name, 80), name);
  EXPECT_EQ(shortened(name, 48), "Kokkos::For<Functor<>, Policy<>>::operator<<");
  EXPECT_EQ(shortened(name, 30), "Kokkos::For<>::operator<<");
  EXPECT_EQ(shortened(name, 22), "...::For<>::operator<<");
  EXPECT_EQ(shortened("laplace_operator<2, double>::vmult", 30), "laplace_operator<>::vmult");
}

TEST(FunctionNames, AnyTextFitsOnceShortened) {
  std::mt19937 random(1);
  const char* const parts[] = {"<", ">", "(", ")", "::", "operator", " ", "a", "[abi:", "\xc3\xa9"};
  for (int trial = 0; trial < 2000; ++trial) {
    std::string name;
    for (auto i = random() % 40; i > 0; --i) name += parts[random() % std::size(parts)];
    const std::size_t most = 4 + random() % 30;
    const std::string result = shortened(without_signature(name), most);
    ASSERT_LE(result.size(), most) << name;
    ASSERT_TRUE(perfscope::detail::is_utf8(result)) << name;
  }
}

TEST(SampleTable, StopsAtItsLimitAndStillCountsKnownStacks) {
  using perfscope::stacks::Table;
  Table& table = *Table::create();
  const Table::Id root = table.child(Table::none, {0, 0});
  std::uint64_t added = 0;
  while (table.has_room_for_stacks()) table.child(root, {1, ++added});
  while (table.child(root, {1, added + 1}) != Table::none) ++added;
  EXPECT_EQ(added + 2, perfscope::detail::max_frames);
  table.add(root, {1, 7}, 5);
  EXPECT_EQ(table[table.child(root, {1, 7})].time, 5U);
  table.clear();
}

}  // namespace
