#include "penstock/runtime/analysis/row.h"

#include <link.h>

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <new>
#include <optional>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "absl/status/status.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "penstock/runtime/analysis/analysis.h"
#include "penstock/runtime/analysis/testing/frames.h"

namespace {
thread_local size_t allocations = 0;
}  // namespace

// The sanitizers must see each block's allocation and release as a pair.
void* operator new(size_t bytes) {
  ++allocations;
  if (void* block = std::malloc(bytes + 1)) return block;
  throw std::bad_alloc();
}
void* operator new(size_t bytes, const std::nothrow_t&) noexcept {
  ++allocations;
  return std::malloc(bytes + 1);
}
void operator delete(void* block) noexcept { std::free(block); }
void operator delete(void* block, size_t) noexcept { std::free(block); }

namespace penstock::analysis {
namespace {

using ::testing::Contains;
using testing::Data;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::Optional;

using Numbers = std::vector<double>;
using Texts = std::vector<std::string>;

static_assert(internal::RowValueFor<int, double>);
static_assert(internal::RowValueFor<std::vector<const char*>, Texts>);
static_assert(!internal::RowValueFor<double, int64_t>);
static_assert(!internal::RowValueFor<const char*, bool>);
static_assert(!internal::RowValueFor<uint64_t, int64_t>);
static_assert(!internal::RowValueFor<double, Numbers>);

FittedTransform Trips() {
  return Fit(
             [](Inputs& in, Outputs& out) {
               auto city = in.Text("city");
               out.Add("scaled", ZScore(in.Number("fare")));
               out.Add("id", VocabularyId(city));
               out.Add("hot", OneHot(city));
               out.Add("words", Split(Upper(city)));
             },
             {testing::InMemory(
                 {Data<double>("fare", "[1, 3, null]"),
                  Data<std::string>("city", R"(["Lima", "Lima", "La Paz"])")})})
      .value();
}

template <typename T>
FittedTransform Identity() {
  return Fit([](Inputs& in, Outputs& out) { out.Add("y", in.Get<T>("x")); },
             {testing::InMemory({Data<T>("x", "[]")})})
      .value();
}

template <typename T>
auto Items(const std::optional<ListView<T>>& list) {
  std::vector<std::optional<internal::ItemView<T>>> items;
  for (size_t i = 0; list && i < list->size(); ++i) items.push_back((*list)[i]);
  return items;
}

TEST(RowTest, ServesByName) {
  Row row(Trips());
  row.Set("fare", 5);
  row.Set("city", std::string("La Paz"));
  row.Set("unread", true);
  ASSERT_EQ(row.Run(), absl::OkStatus());
  EXPECT_EQ(row.Get<double>("scaled").value(), 3);
  EXPECT_EQ(row.Get<int64_t>("id").value(), 1);
  EXPECT_THAT(row.Get<Numbers>("hot")->value().Dense(),
              Optional(ElementsAre(0, 1)));
  EXPECT_THAT(Items(row.Get<Texts>("words").value()), ElementsAre("LA", "PAZ"));

  row.Set("fare", std::optional<float>());
  row.SetNull("city");
  ASSERT_EQ(row.Run(), absl::OkStatus());
  EXPECT_EQ(row.Get<double>("scaled").value(), std::nullopt);
  EXPECT_FALSE(row.Get<Texts>("words").value().has_value());
}

TEST(RowTest, TellsNullItemsAndEmptyListsFromNullLists) {
  Row row(Identity<Numbers>());
  row.Set("x", std::vector<std::optional<int>>{1, std::nullopt, 3});
  ASSERT_EQ(row.Run(), absl::OkStatus());
  EXPECT_THAT(Items(row.Get<Numbers>("y").value()),
              ElementsAre(1, std::nullopt, 3));
  EXPECT_FALSE(row.Get<Numbers>("y")->value().Dense().has_value());
  row.SetNull("x");
  ASSERT_EQ(row.Run(), absl::OkStatus());
  EXPECT_FALSE(row.Get<Numbers>("y")->has_value());
  row.Set("x", Numbers());
  ASSERT_EQ(row.Run(), absl::OkStatus());
  EXPECT_EQ(row.Get<Numbers>("y")->value().size(), 0);
}

TEST(RowTest, CopiesListsOfEveryKind) {
  Row texts(Identity<Texts>());
  texts.Set("x", Texts{std::string(1000, 'a'), "", std::string(5000, 'b')});
  ASSERT_EQ(texts.Run(), absl::OkStatus());
  EXPECT_THAT(Items(texts.Get<Texts>("y").value()),
              ElementsAre(std::string(1000, 'a'), "", std::string(5000, 'b')));

  Row flags(Identity<std::vector<bool>>());
  flags.Set("x", std::vector{true, false, true});
  ASSERT_EQ(flags.Run(), absl::OkStatus());
  EXPECT_THAT(Items(flags.Get<std::vector<bool>>("y").value()),
              ElementsAre(true, false, true));

  Row integers(Identity<std::vector<int64_t>>());
  integers.Set("x", std::vector{INT64_MAX, INT64_MIN});
  ASSERT_EQ(integers.Run(), absl::OkStatus());
  EXPECT_THAT(Items(integers.Get<std::vector<int64_t>>("y").value()),
              ElementsAre(INT64_MAX, INT64_MIN));
}

TEST(RowTest, KeepsNothingOfAnEarlierRow) {
  Row row(Trips());
  EXPECT_THAT(row.Get<double>("scaled").status().message(),
              HasSubstr("no result"));
  row.Set("fare", 1.0);
  row.Set("city", "Lima");
  ASSERT_EQ(row.Run(), absl::OkStatus());
  row.Set("fare", 2.0);
  EXPECT_FALSE(row.Get<double>("scaled").ok());
  EXPECT_THAT(row.Run().message(),
              HasSubstr("the input 'city' (text) is not set"));
  EXPECT_FALSE(row.Get<double>("scaled").ok());
  row.Set("city", "Lima");
  EXPECT_THAT(row.Run().message(), HasSubstr("'fare' (number) is not set"));
  row.Set("city", "Lima");
  row.Clear();
  row.Set("fare", 2.0);
  EXPECT_THAT(row.Run().message(), HasSubstr("'city' (text) is not set"));
}

TEST(RowTest, NamesAWrongNameTypeOrHandle) {
  const FittedTransform fitted = Trips();
  EXPECT_EQ(RowInput<double>::Find(fitted, "Fare").status().message(),
            "the transform has no input 'Fare'; its inputs are 'fare', 'city'");
  EXPECT_EQ(RowOutput<double>::Find(fitted, "id").status().message(),
            "the output 'id' has the type integer, not number");
  Row row(fitted);
  row.Set("fare", "12");
  EXPECT_EQ(row.Run().message(),
            "the input 'fare' has the type number, not text");

  const FittedTransform other = Identity<double>();
  row.Set(RowInput<double>::Find(other, "x").value(), 1);
  EXPECT_THAT(row.Run().message(), HasSubstr("another transform"));
  row.Set("fare", 1.0);
  row.Set("city", "Lima");
  ASSERT_EQ(row.Run(), absl::OkStatus());
  EXPECT_THAT(
      row.Get(RowOutput<double>::Find(other, "y").value()).status().message(),
      HasSubstr("another transform"));
  EXPECT_FALSE(row.Get<bool>("scaled").ok());
}

TEST(RowTest, ThreadsShareHandlesAndAllocateNothing) {
  const FittedTransform fitted = Trips();
  const auto fare = RowInput<double>::Find(fitted, "fare").value();
  const auto city = RowInput<std::string>::Find(fitted, "city").value();
  const auto scaled = RowOutput<double>::Find(fitted, "scaled").value();
  const auto id = RowOutput<int64_t>::Find(fitted, "id").value();
  const auto serve = [&](int first) {
    Row row(fitted);
    ASSERT_GT(allocations, 0);
    for (int i = 0; i < 2000; ++i) {
      if (i == 4) allocations = 0;
      row.Set(fare, first + i);
      row.Set(city, i % 2 ? "Lima" : "Santa Cruz de la Sierra");
      if (i % 4 == 2) row.SetNull(city);
      ASSERT_TRUE(row.Run().ok());
      ASSERT_EQ(row.Get(scaled).value(), first + i - 2);
      ASSERT_EQ(row.Get(id).value().value_or(9), i % 2 ? 0 : i % 4 ? 9 : -1);
    }
    EXPECT_EQ(allocations, 0);
  };
  const std::jthread one(serve, 0);
  const std::jthread other(serve, 1'000'000);
}

TEST(RowTest, LinksNoArrow) {
  Texts libraries;
  dl_iterate_phdr(
      [](dl_phdr_info* info, size_t, void* names) {
        static_cast<Texts*>(names)->emplace_back(info->dlpi_name);
        return 0;
      },
      &libraries);
  EXPECT_THAT(libraries, Contains(HasSubstr("libabsl_status")));
  EXPECT_THAT(libraries, Not(Contains(HasSubstr("libarrow"))));
}

}  // namespace
}  // namespace penstock::analysis
