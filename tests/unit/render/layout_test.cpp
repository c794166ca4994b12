#include "render/layout.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>

#include "render/report.h"
#include "render/sizes.h"
#include "render/sort.h"

namespace sluice::render {
namespace {

struct Item {
  std::string name;
  int size = 0;
};

constexpr Field<Item> kFields[] = {
    {{"Name Label", 'n', "NAME", 6}, [](const Item& item) { return Cell(item.name); }},
    {{"NameOfHost", 'h', "HOST", -6}, [](const Item& item) { return Cell::hosts(item.name); }},
    {{"Size", 's', "SIZE", 4}, [](const Item& item) { return Cell(item.size); }},
};

Catalogue fields() { return catalogue_of<Field<Item>>(kFields); }

template <class Table>
std::string line_of(const Table& table, const Item& item) {
  std::string line;
  table.write(item, line);
  return line;
}

std::string by_letters(std::string_view format, const Item& item) {
  return line_of(Layout::from_letters(format, fields()), item);
}
std::string by_names(std::string_view format, const Item& item) {
  return line_of(Layout::from_names(format, fields()), item);
}

TEST(Layout, LettersPadCutAndCopyTheRest) {
  EXPECT_EQ(by_letters(" {%4n|%.4s|%2n} 5%% %", {"abc", 7}), " {abc |   7|ab} 5% %\n");
  EXPECT_EQ(by_letters("%all", {"abc", 7}), "abc|abc|7\n");
}

TEST(Layout, WhatIsUnknownIsReportedAndStaysText) {
  const auto layout = Layout::from_letters("%n %5q %.", fields());
  EXPECT_EQ(layout.unknown, (std::vector<std::string>{"q", "."}));
  EXPECT_EQ(line_of(layout, {"abc"}), "abc %5q %.\n");
}

TEST(Layout, DefaultWidthsNeverTouch) {
  EXPECT_EQ(by_names("label,SIZE", {"abc", 7}), "abc   7   \n");
  EXPECT_EQ(by_names("Name,Size", {"abcdef", 12345}), "abcdef 12345 \n");
  EXPECT_EQ(by_names("Name:3,Size:.3/,Name:|", {"abcdef", 7}), "abc  7/abcdef|\n");
}

TEST(Layout, WidthIsBounded) { EXPECT_EQ(by_letters("%99999999999999999999999n", {}).size(), kMaxColumnWidth + 1); }

TEST(Layout, FittedColumnsGrow) {
  auto layout = Layout::from_letters("%#n|", fields());
  layout.fit(Item{"twelve-bytes"});
  EXPECT_EQ(layout.header(), "NAME        |\n");
}

TEST(Layout, CutsBetweenCharacters) { EXPECT_EQ(by_letters("%3n|%4n|", {"a€b"}), "a  |a€|\n"); }

RC_GTEST_PROP(Layout, AnyTextFillsAStatedWidthOnOneLine, (const std::string& name, std::uint8_t width)) {
  const auto line = by_letters("%" + std::to_string(width + 1) + "n", {name});
  RC_ASSERT(line.size() == width + 2U);
  RC_ASSERT(line.find('\n') == line.size() - 1);
}

RC_GTEST_PROP(Layout, AnyFormatGivesAsManyLinesAsItsHeader, (const std::string& name)) {
  const auto format = *rc::gen::container<std::string>(rc::gen::elementOf(std::string("%%.#-3nsq :,\n")));
  const auto layout = Layout::from_letters(format, fields());
  RC_ASSERT(std::ranges::count(line_of(layout, {name}), '\n') == std::ranges::count(layout.header(), '\n'));
}

TEST(Report, RulesColumnsAndMarksWhatItCuts) {
  const auto report = Report::parse("name,nameo,s%-2", fields(), {});
  ASSERT_TRUE(report);
  EXPECT_EQ(report->header(), "  NAME HOST   SI \n------ ------ -- \n");
  EXPECT_EQ(line_of(*report, {"abcdefg", 7}), "abcde+ abcde+ 7  \n");
}

TEST(Report, DelimitedValuesAreWhole) {
  EXPECT_EQ(line_of(*Report::parse("Name%2,Size", fields(), {ReportStyle::Delimited, "::"}), {"a\nb", 7}),
            "a\\nb::7\n");
  EXPECT_EQ(Report::parse("Name,Size", fields(), {ReportStyle::DelimitedWithLast})->header(), "NAME|SIZE|\n");
}

TEST(Report, RefusesWhatIsNoField) {
  for (const auto* format : {"Colour", "%5", "Name%", "Name%-", "Name%5x", ","}) {
    EXPECT_FALSE(Report::parse(format, fields(), {})) << format;
  }
}

TEST(Sort, NumbersAndHostsAreInNaturalOrder) {
  const std::vector<Item> items{{"n[10-12]", 9}, {"n2", 10}, {"n[3,1]", 9}};
  const auto sorted = [&](std::string_view keys) {
    return SortTable(SortOrder::parse(keys, fields()), items).sorted();
  };
  using Positions = std::vector<std::uint32_t>;
  EXPECT_EQ(sorted("h"), (Positions{1, 2, 0}));
  EXPECT_EQ(sorted("-s"), (Positions{1, 0, 2})) << "ties keep their order";
  EXPECT_EQ(sorted("+Size,h"), (Positions{2, 0, 1}));
}

TEST(Sizes, FollowTheUnits) {
  EXPECT_EQ(format_megabytes(2048), "2G");
  EXPECT_EQ(format_megabytes(2048, {.convert = false}), "2048M");
  EXPECT_EQ(format_megabytes(200, {.fixed = 'G'}), "0.20G");
  EXPECT_EQ(format_megabytes(2047, {.fixed = 'G'}), "2.00G");
  EXPECT_EQ(format_bytes(5000 << 10), "5000K");
  EXPECT_EQ(format_bytes(3 << 20), "3M");
  EXPECT_EQ(format_bytes(3 << 20, {.convert = false}), "3145728");
  EXPECT_EQ(format_tres_by_name(parse_tres_list("cpu=2,node=1,billing=2").value()), "billing=2,cpu=2,node=1");
}

}  // namespace
}  // namespace sluice::render
