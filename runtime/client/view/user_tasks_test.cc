// The names and the messages of the nodes are as Argo 4.0 gives them under
// Kubeflow Pipelines 2.17.

#include "penstock/runtime/client/view/user_tasks.h"

#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "gmock/gmock.h"
#include "google/protobuf/text_format.h"
#include "gtest/gtest.h"
#include "nlohmann/json.hpp"
#include "penstock/runtime/client/view/argo_workflow.h"

namespace penstock::client::internal {
namespace {

using ::testing::ElementsAre;
using ::testing::Field;
using ::testing::IsEmpty;

// Returns the text of a task in the IR.
std::string Task(const std::string& key, const std::string& component = "leaf",
                 const std::string& more = "") {
  return absl::StrCat("tasks { key: '", key,
                      "' value { component_ref { name: '", component, "' } ",
                      more, " } }");
}

std::string Group(const std::string& name, const std::string& tasks) {
  return absl::StrCat("components { key: '", name, "' value { dag { ", tasks,
                      " } } }");
}

const std::string kLoop = "parameter_iterator {}";

// Each node is "NAME|TYPE|PHASE|MESSAGE", with its name as it follows the
// root's.
std::vector<TaskView> TasksOf(const std::string& root,
                              const std::string& groups,
                              const std::vector<std::string>& nodes,
                              const nlohmann::json& spec = {}) {
  ml_pipelines::PipelineSpec ir;
  EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(
      absl::StrCat("root { dag { ", root, " } } ", groups), &ir));
  nlohmann::json workflow = {{"metadata", {{"name", "wf"}}}, {"spec", spec}};
  int count = 0;
  for (const std::string& text : nodes) {
    std::vector<std::string> parts = absl::StrSplit(text, '|');
    parts.resize(4);
    const std::string id = absl::StrCat("wf-", ++count);
    nlohmann::json& node = workflow["status"]["nodes"][id];
    node = {{"id", id},
            {"name", "wf(0).root(0)." + parts[0]},
            {"type", parts[1]},
            {"phase", parts[2]},
            {"message", parts[3]},
            {"templateName", "impl"}};
    if (parts[2] != "Running" && parts[2] != "Pending") {
      node["finishedAt"] = "2026-01-02T03:04:05Z";
    }
  }
  return UserTasks(ir, ReadArgoWorkflow(workflow.dump()).value());
}

std::vector<std::string> Rows(const std::vector<TaskView>& tasks) {
  std::vector<std::string> rows;
  for (const TaskView& task : tasks) {
    rows.push_back(absl::StrCat(task.state, " ", task.path,
                                task.message.empty() ? "" : ": ",
                                task.message));
  }
  return rows;
}

TEST(UserTasksTest, GivesOneRowForTheManyNodesOfATask) {
  const std::vector<TaskView> tasks = TasksOf(
      Task("a") + Task("b") + Task("import") + Task("later"), "",
      {"a-driver|Retry|Succeeded", "a-driver(0)|Pod|Succeeded",
       "a|Retry|Succeeded", "a(0)|DAG|Succeeded",
       "a(0).executor|Retry|Succeeded", "a(0).executor(1)|Pod|Succeeded",
       "a(0).executor(0)|Pod|Error|pod deleted", "b|DAG|Succeeded",
       "b.executor|Skipped|Skipped|when 'true != true' evaluated false",
       "import|Pod|Running", "later-driver|Pod|Pending|PodInitializing"});
  EXPECT_THAT(Rows(tasks),
              ElementsAre("SUCCEEDED a", "CACHED b", "RUNNING import"));
  EXPECT_THAT(tasks[0].pods, ElementsAre(Field(&Pod::name, "wf-impl-7"),
                                         Field(&Pod::name, "wf-impl-6")));
}

TEST(UserTasksTest, ATaskBetweenTwoAttemptsHasNotFailed) {
  EXPECT_THAT(Rows(TasksOf(Task("a"), "",
                           {"a|DAG|Running", "a.executor|Retry|Running",
                            "a.executor(0)|Pod|Failed|Error (exit code 1)"})),
              ElementsAre("RUNNING a"));
}

TEST(UserTasksTest, NumbersIterationsAndLeavesOutWhatPenstockAdded) {
  const std::string outer =
      "each(0).iteration-iterations(0:0)(0).iteration-item";
  const std::string inner =
      outer + "(0).penstock--once.iteration-iterations(0:0).iteration-item";
  const std::vector<TaskView> tasks = TasksOf(
      Task("each", "outer", kLoop) + Task("empty", "inner", kLoop),
      Group("outer", Task("penstock--once", "inner", kLoop)) +
          Group("inner", Task("a") + Task("penstock--end")),
      {"each(0).iteration-iterations(0:0)|Retry|Running",
       outer + "|Retry|Running",
       outer + "(0).penstock--once.iteration-iterations(0:0)|DAG|Running",
       inner + "|DAG|Running", inner + ".a|Pod|Succeeded",
       inner + ".penstock--end|Pod|Running",
       "empty.iteration-iterations|Skipped|Skipped|Skipped, empty params"});
  ASSERT_THAT(Rows(tasks), ElementsAre("SUCCEEDED each[0]/a"));
  EXPECT_EQ(tasks[0].full_path, "each[0]/penstock--once[0]/a");
}

TEST(UserTasksTest, ShowsAnAddedTaskOnlyIfNothingElseFailed) {
  const std::string root = Task("a") + Task("penstock--join");
  EXPECT_THAT(
      Rows(TasksOf(root, "", {"a|Pod|Succeeded", "penstock--join|Pod|Failed"})),
      ElementsAre("SUCCEEDED a", "FAILED penstock--join"));
  EXPECT_THAT(
      Rows(TasksOf(root, "", {"a|Pod|Failed", "penstock--join|Pod|Failed"})),
      ElementsAre("FAILED a"));
}

TEST(UserTasksTest, SaysWhyTheTasksOfAGroupWereSkipped) {
  EXPECT_THAT(
      Rows(TasksOf(
          Task("a", "group") + Task("b", "leaf", "dependent_tasks: 'a'") +
              Task("c", "group") + Task("d", "leaf", "dependent_tasks: 'c'") +
              Task("e", "group", kLoop + " dependent_tasks: 'd'"),
          Group("group", Task("x")),
          {"a|Skipped|Skipped", "b|Skipped|Omitted", "c-driver|Pod|Failed|why",
           "c|Skipped|Omitted", "d|Skipped|Omitted", "e|Skipped|Omitted"})),
      ElementsAre("SKIPPED a/x: the condition of 'a' is false",
                  "SKIPPED b: a task before it was skipped", "FAILED c: why",
                  "SKIPPED d: a task before it did not succeed",
                  "SKIPPED e/x: a task before it did not succeed"));
}

TEST(UserTasksTest, DoesNotNameABranchThatTheUserHasNotNamed) {
  EXPECT_THAT(
      Rows(TasksOf(Task("condition-2", "group"), Group("group", Task("x")),
                   {"condition-2|Skipped|Skipped"})),
      ElementsAre("SKIPPED condition-2/x: its branch was not taken"));
}

TEST(UserTasksTest, FindsAnExitTaskUnderTheTaskThatItFollows) {
  const std::string root =
      Task("body") +
      Task("clean", "leaf",
           "dependent_tasks: 'body' "
           "trigger_policy { strategy: ALL_UPSTREAM_TASKS_COMPLETED }");
  EXPECT_THAT(
      Rows(TasksOf(root, "",
                   {"body|DAG|Succeeded", "body.executor|Pod|Succeeded",
                    "body.onExit|DAG|Failed", "body.onExit.clean|DAG|Failed",
                    "body.onExit.clean.executor|Pod|Failed"})),
      ElementsAre("SUCCEEDED body", "FAILED clean"));
  EXPECT_THAT(Rows(TasksOf(root, "", {"body|Skipped|Skipped"})),
              ElementsAre("SKIPPED body: the condition of 'body' is false",
                          "SKIPPED clean: a task before it was skipped"));
}

TEST(UserTasksTest, TellsAMissingImageAndAStopFromAFailure) {
  const std::vector<TaskView> waiting =
      TasksOf(Task("a") + Task("b"), "",
              {"a|Retry|Running", "a(0)|Pod|Pending|ErrImagePull: not found",
               "b|Pod|Pending|Unschedulable: no GPU"});
  ASSERT_THAT(Rows(waiting), ElementsAre("PENDING a: ErrImagePull: not found",
                                         "PENDING b: Unschedulable: no GPU"));
  EXPECT_TRUE(waiting[0].lacks_image());
  EXPECT_FALSE(waiting[1].lacks_image());

  const std::string late = "a|Pod|Failed|Step exceeded its deadline";
  EXPECT_THAT(Rows(TasksOf(Task("a"), "", {late})),
              ElementsAre("FAILED a: Step exceeded its deadline"));
  EXPECT_THAT(
      Rows(TasksOf(Task("a"), "", {late}, {{"activeDeadlineSeconds", 0}})),
      ElementsAre("CANCELED a: the run was canceled"));
}

TEST(UserTasksTest, EndsOnAComponentThatHoldsItself) {
  EXPECT_THAT(TasksOf(Task("a", "ring"),
                      Group("ring", Task("x", "ring") + Task("y", "ring")),
                      {"a|Skipped|Skipped"}),
              IsEmpty());
}

TEST(ArgoWorkflowTest, RefusesWhatIsNoWorkflow) {
  for (const char* text : {"", "[]", R"({"status": {"nodes": 1}})",
                           R"({"status": {"compressedNodes": "!"}})",
                           R"({"status": {"compressedNodes": "H4sIAAAA"}})"}) {
    EXPECT_TRUE(absl::IsDataLoss(ReadArgoWorkflow(text).status())) << text;
  }
}

}  // namespace
}  // namespace penstock::client::internal
