#include "penstock/compiler/ir/host_access.h"

#include <string>

#include "gtest/gtest.h"
#include "penstock/sdk/base/files.h"

namespace penstock::ir {
namespace {

TEST(HostAccessTest, ResolvesPathsBesideTheFile) {
  const std::string folder = testing::TempDir();
  ASSERT_TRUE(WriteHostAccess({{{"a", "bin/a"}, {"b", "/b"}}, {"exec-c"}},
                              folder + "host.json")
                  .ok());
  EXPECT_EQ(*ReadHostAccess(folder + "host.json"),
            (HostAccess{{{"a", folder + "bin/a"}, {"b", "/b"}}, {"exec-c"}}));
}

TEST(HostAccessTest, NamesReusedTasksOnlyIfThereAreAny) {
  const std::string path = testing::TempDir() + "reuse.json";
  ASSERT_TRUE(WriteHostAccess({}, path).ok());
  EXPECT_EQ(penstock::internal::ReadFile(path)->find("reuse"),
            std::string::npos);
  ASSERT_TRUE(WriteHostAccess(
                  {.reuse = {TaskKey("", "a"), TaskKey("comp-b", "c")}}, path)
                  .ok());
  EXPECT_EQ(*ReadHostAccess(path), (HostAccess{.reuse = {"a", "comp-b/c"}}));
}

TEST(HostAccessTest, RefusesOtherFiles) {
  const std::string path = testing::TempDir() + "bad.json";
  for (const char* text :
       {"", "[]", R"({"version": 2})", R"({"version": 1, "onhost": []})",
        R"({"version": 1, "on_host": "a"})", R"({"version": 1, "reuse": [1]})",
        R"({"version": 1, "programs": {"a": 1}})"}) {
    ASSERT_TRUE(penstock::internal::ReplaceFile(path, text).ok());
    EXPECT_TRUE(ReadHostAccess(path).status().message().starts_with(path))
        << text;
  }
}

}  // namespace
}  // namespace penstock::ir
