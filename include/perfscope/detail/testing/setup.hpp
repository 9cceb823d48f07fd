#ifndef PERFSCOPE_DETAIL_TESTING_SETUP_HPP
#define PERFSCOPE_DETAIL_TESTING_SETUP_HPP

#include <perfscope/detail/base/macros.hpp>
#include <utility>

PERFSCOPE_BEGIN_NAMESPACE

template <class SetUp, class Work>
struct WithSetup {
  SetUp set_up;
  Work work;
};

/// A callable for a comparison. `set_up` runs before every call and is not timed. If it returns a
/// value, `work` gets a reference to that, and it is destroyed untimed too.
template <class SetUp, class Work>
WithSetup<SetUp, Work> with_setup(SetUp set_up, Work work) {
  return {std::move(set_up), std::move(work)};
}

PERFSCOPE_END_NAMESPACE

#endif
