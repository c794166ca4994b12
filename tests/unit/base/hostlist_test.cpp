#include "base/hostlist.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>
#include <string>
#include <vector>

#include "base/text.h"

namespace sluice {
namespace {

std::string expanded(std::string_view list) {
  const auto names = expand_hostlist(list);
  return names ? join(*names, " ") : "error: " + names.error().detail;
}

std::string folded(std::string_view names) { return fold_hostlist(split_copy(names)); }

// Few letters and digits, so that neighbours, paddings and carries are common.
rc::Gen<std::string> host_name() {
  return rc::gen::map(
      rc::gen::pair(rc::gen::element<std::string>("n", "r1n", "0", "gpu-"),
                    rc::gen::resize(4, rc::gen::container<std::string>(rc::gen::element('0', '1', '9', '8', 'x')))),
      [](const auto& parts) { return parts.first + parts.second; });
}

TEST(Hostlist, ExpandsInTheOrderWritten) {
  EXPECT_EQ(expanded("a[1,3-4],login b7,,n[3,1]"), "a1 a3 a4 login b7 n3 n1");
  EXPECT_EQ(expanded("r[1-2]n[01-02]"), "r1n01 r1n02 r2n01 r2n02");
  EXPECT_EQ(expanded("n[1-2]-ib"), "n1-ib n2-ib");
  EXPECT_EQ(expanded(""), "");
}

TEST(Hostlist, PadsAsTheFirstNumberOfARange) {
  EXPECT_EQ(expanded("n[09-11]"), "n09 n10 n11");
  EXPECT_EQ(expanded("n[01-2]"), "n01 n02");
  EXPECT_EQ(expanded("n[1-002]"), "n1 n2");
  EXPECT_EQ(expanded("n[99-100]"), "n99 n100");
}

TEST(Hostlist, RefusesMalformedLists) {
  for (const char* list : {"n[3-1]", "n[]", "n[1,]", "n[1", "n1]", "n[a-b]", "n[[1]]", "n[1-]", "n[-1]", "n[1-2-3]"}) {
    EXPECT_FALSE(expand_hostlist(list)) << list;
  }
  EXPECT_FALSE(expand_hostlist(std::string(256, 'n')));
}

TEST(Hostlist, CountsBeforeItExpands) {
  for (const char* list : {"n[0-999999999999999999]", "a[1-9999]b[1-9999]c[1-9999]", "a[1-600000],b[1-600000]"}) {
    const auto names = expand_hostlist(list);
    ASSERT_FALSE(names) << list;
    EXPECT_EQ(names.error().code, ErrorCode::TooLarge);
  }
}

TEST(Hostlist, FoldsNeighboursOnly) {
  EXPECT_EQ(folded("n3,n1,n2"), "n[3,1-2]");
  EXPECT_EQ(folded("n1,m1,n2"), "n1,m1,n2");
  EXPECT_EQ(folded("n1,n1,n2"), "n[1,1-2]");
  EXPECT_EQ(folded("n,n1"), "n,n1");
  EXPECT_EQ(folded("r1n1,r1n2,r2n1,r2n2"), "r1n[1-2],r2n[1-2]");
}

TEST(Hostlist, FoldsWithinOnePadding) {
  EXPECT_EQ(folded("n8,n9,n10,n011"), "n[8-10,011]");
  EXPECT_EQ(folded("n099,n100"), "n[099-100]");
  EXPECT_EQ(folded("n01,n2"), "n[01,2]");
  EXPECT_EQ(folded("n999999999999999999,n1000000000000000000"), "n999999999999999999,n1000000000000000000");
}

TEST(Hostlist, SortsNumbersByValueWithinOnePadding) {
  auto names = split_copy("n10,a10b1,n2,n,n01,a2b1,a2,n1");
  std::ranges::sort(names, host_name_less);
  EXPECT_EQ(join(names), "a2,a2b1,a10b1,n,n1,n2,n01,n10");
}

TEST(Hostlist, ExpandingUndoesFolding) {
  EXPECT_TRUE(rc::check([] {
    auto names = *rc::gen::container<std::vector<std::string>>(host_name());
    if (*rc::gen::arbitrary<bool>()) std::ranges::sort(names, host_name_less);
    RC_ASSERT(expand_hostlist(fold_hostlist(names)).value() == names);
  }));
}

TEST(Hostlist, OrderIsTotal) {
  EXPECT_TRUE(rc::check([] {
    auto names = *rc::gen::container<std::vector<std::string>>(host_name());
    std::ranges::sort(names, host_name_less);
    for (std::size_t later = 0; later < names.size(); ++later) {
      for (std::size_t earlier = 0; earlier < later; ++earlier) {
        RC_ASSERT(host_name_less(names[earlier], names[later]) == (names[earlier] != names[later]));
      }
    }
  }));
}

}  // namespace
}  // namespace sluice
