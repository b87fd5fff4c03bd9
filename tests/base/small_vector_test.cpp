#include "base/small_vector.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <vector>

namespace skein {
namespace {

using Small = SmallVector<int, 2>;

std::vector<int> plain(const Small& small) { return {small.begin(), small.end()}; }

TEST(SmallVector, KeepsItsValuesAsItOutgrowsItsOwnRoom) {
  Small small;
  std::vector<int> expected;
  for (int value = 0; value < 9; ++value) {
    small.push_front(value);
    expected.insert(expected.begin(), value);
    EXPECT_EQ(plain(small), expected);

    Small copy = small;
    const Small moved = std::move(copy);
    copy = {7};
    EXPECT_EQ(plain(moved), expected);
    EXPECT_THAT(plain(copy), testing::ElementsAre(7));
  }
  small.resize(1);
  small.resize(3, 5);
  EXPECT_THAT(plain(small), testing::ElementsAre(8, 5, 5));
}

TEST(SmallVector, ComparesAsAVectorDoes) {
  EXPECT_TRUE((Small{1, 2, 3} == Small{1, 2, 3}));
  EXPECT_TRUE((Small{1, 2} < Small{1, 2, 0}));
  EXPECT_TRUE((Small{1, 2, 3} < Small{2}));
}

}  // namespace
}  // namespace skein
