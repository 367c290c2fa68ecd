#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "penstock/tests/integration/program/program.h"

namespace penstock::test {
namespace {

// IBM's service is not called, so the command is all that can be checked.
TEST(WatsonTest, HasTheExactCommand) {
  const Outcome run = RunProgram(Runfile("components/watson/train_and_watch"),
                                 {"run", "--dry-run", "--json"});
  ASSERT_EQ(run.status, 0) << run.err;
  EXPECT_THAT(run.out,
              testing::ContainsRegex(
                  R"("command":\["python3","-u","/app/wml-train.py",)"
                  R"("--config","secret_name","--train-code","model.zip",)"
                  R"("--execution-command","python3 fit.py --name 'a b'",)"
                  R"("--framework","tensorflow","--framework-version","1.15",)"
                  R"("--runtime","python","--runtime-version","3.6",)"
                  R"("--run-definition","python-tensorflow-definition",)"
                  R"("--run-name","python-tensorflow-run",)"
                  R"("--author-name","default-author",)"
                  R"("--compute-name","k80","--compute-nodes","2",)"
                  R"("--output-run-uid-path","[^"]*/run_uid",)"
                  R"("--output-training-uid-path","[^"]*/training_uid"\])"));
}

}  // namespace
}  // namespace penstock::test
