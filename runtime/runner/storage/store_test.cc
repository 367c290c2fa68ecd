// Writes runs as the runner does, with no process, and reads and cleans them.

#include "penstock/runtime/runner/store.h"

#include <fcntl.h>
#include <linux/capability.h>
#include <sched.h>
#include <sys/file.h>
#include <sys/mount.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <map>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "nlohmann/json.hpp"
#include "penstock/runtime/runner/storage/database.h"
#include "penstock/runtime/runner/storage/journal.h"
#include "penstock/runtime/runner/storage/results.h"
#include "penstock/sdk/base/files.h"

namespace penstock::runner::internal {
namespace {

namespace fs = std::filesystem;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

void Ok(const absl::Status& status) { EXPECT_EQ(status, absl::OkStatus()); }

void Write(const std::string& path, const std::string& text) {
  Ok(::penstock::internal::ReplaceFile(path, text));
}

std::string Read(const std::string& path) {
  return ::penstock::internal::ReadFile(path).value_or("");
}

// The content of each file under a folder.
std::map<std::string, std::string> Tree(const std::string& folder) {
  std::map<std::string, std::string> files;
  for (const fs::path& path : fs::recursive_directory_iterator(folder))
    files[path] = Read(path);
  return files;
}

int Mode(const std::string& path) {
  return static_cast<int>(fs::status(path).permissions());
}

std::string Model(const TaskRecord& task) {
  return task.outputs.artifacts.at("model").items[0].uri;
}

// While it lives, modes bind this thread even if it is root's.
class Unprivileged {
 public:
  Unprivileged() { Use(false); }
  ~Unprivileged() { Use(true); }

 private:
  static void Use(bool privileges) {
    __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    std::array<__user_cap_data_struct, 2> sets = {};
    EXPECT_EQ(syscall(SYS_capget, &header, sets.data()), 0);
    for (auto& set : sets) set.effective = privileges ? set.permitted : 0;
    EXPECT_EQ(syscall(SYS_capset, &header, sets.data()), 0);
  }
};

// A run that is going on. Without End(), it is as if its process had died.
struct Writer {
  // Makes a task's files, and returns its record.
  TaskRecord NewTask(const std::string& path) {
    const std::string own =
        absl::StrCat(folder, "/tasks/", 1000 + ++tasks, "-", path);
    TaskRecord task{.name = path,
                    .path = path,
                    .state = State::kSucceeded,
                    .log = own + ".log"};
    task.outputs.artifacts["model"].items = {{own + "/model", "system.Model"}};
    Write(task.log, "log");
    Write(Model(task), "weights");
    return task;
  }

  TaskRecord Add(const TaskRecord& task) {
    journal->Record(task);
    Ok(results->Add("key", task, {task.path, "shared"}));
    return task;
  }

  std::string End(State state = State::kSucceeded) {
    Ok(journal->End({state}));
    results.reset();
    journal.reset();
    database.reset();
    return id;
  }

  std::string id;
  std::string folder;
  std::unique_ptr<Database> database;
  std::unique_ptr<Journal> journal;
  std::unique_ptr<Results> results;
  int tasks = 0;
};

class StoreTest : public testing::Test {
 protected:
  StoreTest() { fs::create_directories(project_); }

  Writer Begin(RunInfo run = {.pipeline = "p"}) {
    run.id = absl::StrCat("20260105-101500-", 10'000'000 + ++runs_);
    run.working_directory = project_;
    Writer writer{.id = run.id, .database = Connect()};
    writer.folder = writer.database->RunFolder(run.id);
    writer.journal = Journal::Begin(*writer.database, run).value();
    writer.results = Results::Open(*writer.database, run.id, false).value();
    return writer;
  }

  std::unique_ptr<Database> Connect() const {
    return Database::Open(root_, Database::IfMissing::kCreate).value();
  }
  std::unique_ptr<Store> Open() const { return Store::Open(root_).value(); }

  std::vector<std::string> Ids() const {
    std::vector<std::string> ids;
    for (const auto runs = Open()->ListRuns();
         const RunInfo& run : runs.value())
      ids.push_back(run.id);
    return ids;
  }

  std::vector<TaskRecord> Tasks(const std::string& id) const {
    std::vector<TaskRecord> tasks;
    Ok(Open()->ForEachTask(
        id, [&](const TaskRecord& task) { tasks.push_back(task); }));
    return tasks;
  }

  void UseCopy(const std::string& name) {
    fs::copy(project_, home_ + name,
             fs::copy_options::recursive | fs::copy_options::copy_symlinks);
    project_ = home_ + name;
    root_ = project_ + "/.penstock";
  }

  uintmax_t Size() const { return fs::file_size(root_ + "/penstock.db"); }

  const std::string home_ =
      fs::canonical(testing::TempDir()) /
      testing::UnitTest::GetInstance()->current_test_info()->name();
  std::string project_ = home_ + "/project";
  std::string root_ = project_ + "/.penstock";
  int runs_ = 0;
};

TEST_F(StoreTest, OffersEachResultOfOtherRunsOnce) {
  Writer first = Begin();
  first.Add(first.NewTask("a"));
  const TaskRecord made = first.Add(first.NewTask("b"));
  first.Add(first.NewTask("c"));
  const auto id = [&](const char* path) {
    return first.results->OfThisRun(path)->value();
  };
  EXPECT_THAT(first.results->WithKey("key", "b").value(), IsEmpty());

  Writer second = Begin();
  EXPECT_TRUE(second.results->Adopt(id("b"), "b").value());
  const Writer third = Begin();
  EXPECT_THAT(third.results->WithKey("key", "b").value(),
              ElementsAre(id("b"), id("c"), id("a")));
  EXPECT_THAT(third.results->WithKey("other", "b").value(), IsEmpty());
  const Results::Id taken = id("b");
  const Results::Id left = id("a");
  EXPECT_EQ(third.results->Latest("b").value(), taken);

  Ok(Open()->DeleteRuns({first.End()}).status());
  const StoredResult result = third.results->Load(taken)->value();
  EXPECT_EQ(result.maker, first.id);
  EXPECT_THAT(result.evidence, ElementsAre("b", "shared"));
  EXPECT_EQ(Model(result.record), Model(made));
  EXPECT_EQ(Read(Model(made)), "weights");
  EXPECT_FALSE(third.results->Load(left)->has_value());
  EXPECT_FALSE(third.results->Adopt(left, "a").value());
}

TEST_F(StoreTest, TakesResultsFromManyThreads) {
  const Writer run = Begin();
  const std::string shared(5000, 's');
  std::vector<std::thread> threads(4);
  for (size_t thread = 0; thread < threads.size(); ++thread) {
    threads[thread] = std::thread([&, thread] {
      for (int task = 0; task < 100; ++task) {
        const std::string path = absl::StrCat(thread, "/", task);
        Ok(run.results->Add("key", {.path = path}, {path, "", shared}));
        EXPECT_THAT(run.results->Load(run.results->OfThisRun(path)->value())
                        ->value()
                        .evidence,
                    ElementsAre(path, "", shared));
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  EXPECT_EQ(Begin().results->WithKey("key", "new")->size(), 100);
}

TEST_F(StoreTest, StoresAgainAPieceThatCleaningTookFromARunningRun) {
  const Writer run = Begin();
  Ok(run.results->Add("key", {.path = "a"}, {"one"}));
  Ok(run.results->Add("key", {.path = "a"}, {"two"}));
  Ok(Open()->CleanUp().status());
  Ok(run.results->Add("key", {.path = "b"}, {"one"}));
  EXPECT_THAT(
      run.results->Load(run.results->OfThisRun("b")->value())->value().evidence,
      ElementsAre("one"));
}

TEST_F(StoreTest, KeepsDigestsWhileTheirFolderIsThere) {
  const Writer run = Begin();
  Ok(run.results->SaveDigests(project_, "notes"));
  Ok(run.results->SaveDigests(project_ + "/gone", "notes"));
  Ok(Open()->CleanUp().status());
  EXPECT_EQ(run.results->LoadDigests(project_).value(), "notes");
  EXPECT_EQ(run.results->LoadDigests(project_ + "/gone").value(), "");
}

TEST_F(StoreTest, ACopyNamesAndDeletesOnlyItsOwnFiles) {
  Writer run =
      Begin({.pipeline = "p", .params = {{"base", root_ + "/runs/x"}}});
  TaskRecord task = run.NewTask("train");
  task.command = {"--out=" + Model(task)};
  task.outputs.parameters["scores"] = {{Model(task), {task.log}}};
  fs::create_symlink(Model(task), Model(task) + "-link");
  run.Add(task);
  const std::string id = run.End();
  const std::string original = root_;
  const auto before = Tree(original);

  UseCopy("/copy");
  const TaskRecord copy = Tasks(id).at(0);
  EXPECT_EQ(Model(copy), root_ + Model(task).substr(original.size()));
  EXPECT_EQ(copy.log, root_ + task.log.substr(original.size()));
  EXPECT_THAT(copy.command, ElementsAre("--out=" + Model(copy)));
  EXPECT_EQ(copy.outputs.parameters.at("scores").at(Model(copy)).at(0),
            copy.log);
  EXPECT_EQ(fs::read_symlink(Model(copy) + "-link"), Model(copy));
  const RunInfo info = Open()->FindRun(id).value();
  EXPECT_EQ(info.params.at(0).second, root_ + "/runs/x");
  EXPECT_EQ(info.working_directory, project_);
  Ok(Open()->CleanUp({.keep = 0}).status());
  EXPECT_TRUE(fs::is_empty(root_ + "/runs"));
  EXPECT_EQ(Tree(original), before);
}

TEST_F(StoreTest, IsReadWhereItCannotBeWritten) {
  Writer run = Begin();
  run.Add(run.NewTask("train"));
  Ok(run.journal->Flush());
  // Copies of a running run's store are what a killed run leaves.
  const std::string live = root_;
  UseCopy("/killed");
  UseCopy("/no-index");
  fs::remove(root_ + "/penstock.db-shm");
  run.End();

  for (const std::string& root :
       {live, home_ + "/killed/.penstock", home_ + "/no-index/.penstock"}) {
    SCOPED_TRACE(root);
    root_ = root;
    for (const fs::path& path : fs::directory_iterator(root))
      fs::permissions(path, fs::perms::owner_write, fs::perm_options::remove);
    const auto before = Tree(root);
    {
      const Unprivileged user;
      EXPECT_THAT(Ids(), ElementsAre(run.id));
      EXPECT_EQ(Read(Tasks(run.id).at(0).log), "log");
      EXPECT_EQ(Open()->CleanUp({.keep = 0, .dry_run = true})->runs, 1);
      EXPECT_TRUE(
          absl::IsPermissionDenied(Open()->DeleteRuns({run.id}).status()));
    }
    EXPECT_EQ(Tree(root), before);
    fs::permissions(root + "/runs", fs::perms::owner_all);
  }
}

TEST_F(StoreTest, IsPrivateUntilItsOwnerSharesIt) {
  const Writer first = Begin();
  EXPECT_EQ(Mode(root_), 0700);
  EXPECT_EQ(Mode(root_ + "/penstock.db-wal"), 0600);
  EXPECT_THAT(Read(root_ + "/.gitignore"), HasSubstr("\n*\n"));
  fs::permissions(root_ + "/penstock.db", fs::perms::group_read,
                  fs::perm_options::add);
  Begin().End();
  EXPECT_EQ(Mode(root_ + "/penstock.db"), 0640);
}

TEST_F(StoreTest, LeavesTheUsersFolderAsItIsWhenThatIsTheRoot) {
  root_ = project_ + "/work";
  for (const char* name :
       {"/.gitignore", "/runs/mine/events", "/python/tool/main.py"})
    Write(root_ + name, "mine");
  fs::create_directory(project_ + "/.git");
  const auto before = Tree(root_);
  const int mode = Mode(root_);

  Writer run = Begin();
  EXPECT_EQ(Mode(run.folder), 0700);
  EXPECT_EQ(Mode(root_ + "/penstock.db"), 0600);
  run.End();
  const std::string excluded = Read(project_ + "/.git/info/exclude");
  EXPECT_THAT(excluded, HasSubstr("\n/work/penstock.db*\n"));
  Ok(Open()->CleanUp({.keep = 0}).status());
  fs::remove(root_ + "/penstock.db");
  EXPECT_EQ(Tree(root_), before);
  EXPECT_EQ(Mode(root_), mode);
  EXPECT_EQ(Mode(root_ + "/runs"), mode);
  EXPECT_EQ(Read(project_ + "/.git/info/exclude"), excluded);
}

TEST_F(StoreTest, NothingOfADeletedRunIsLeft) {
  const std::string secret = "made-up-secret";
  Writer run = Begin({.pipeline = "p", .params = {{"key", secret}}});
  TaskRecord task = run.NewTask("call");
  task.command = {std::string(9000, 'x') + secret};
  run.journal->Record(task);
  Ok(run.results->Add("key", task, {secret}));
  // The user's file keeps the run's row, and a running run keeps the log.
  Write(run.folder + "/note", "mine");
  const Writer running = Begin();
  Ok(Open()->DeleteRuns({run.End()}).status());
  for (const auto& [path, content] : Tree(root_))
    EXPECT_FALSE(absl::StrContains(content, secret)) << path;
}

TEST_F(StoreTest, GrowsWithTheWorkAndShrinksWhenCleaned) {
  Begin().End();
  const uintmax_t empty = Size();
  constexpr int kTasks = 200;
  nlohmann::json list;
  for (int item = 0; item < 2000; ++item)
    list.push_back(absl::StrCat("gs://bucket/shard-", item));
  const std::string text = list.dump();
  Writer run = Begin();
  for (int index = 0; index < kTasks; ++index) {
    TaskRecord task{
        .path = absl::StrCat(index),
        .command = {absl::StrCat("{\"i\":", index, ",\"all\":", text, "}")}};
    task.inputs.parameters["all"] = list;
    run.Add(task);
  }
  const std::string id = run.End();
  // A record has 100 kB.
  EXPECT_LT(Size(), kTasks * 6000);
  Ok(Open()->CleanUp().status());
  const TaskRecord last = Tasks(id).back();
  EXPECT_EQ(last.inputs.parameters.at("all"), list);
  EXPECT_EQ(last.command.at(0), "{\"i\":199,\"all\":" + text + "}");
  Ok(Open()->DeleteRuns({id}).status());
  EXPECT_EQ(Size(), empty);
}

TEST_F(StoreTest, CleaningKeepsTheLastSuccessOfEachPipeline) {
  const std::string old_success = Begin().End();
  const std::string success = Begin().End();
  const std::string other = Begin({.pipeline = "q"}).End();
  const std::string old_failure = Begin().End(State::kFailed);
  const std::string failure = Begin().End(State::kFailed);
  const Writer running = Begin();

  EXPECT_THAT(Open()->CleanUp({.keep = 1, .dry_run = true})->ids,
              ElementsAre(old_failure, old_success));
  EXPECT_EQ(Ids().size(), 6);
  Ok(Open()->CleanUp({.keep = 1}).status());
  EXPECT_THAT(Ids(), ElementsAre(running.id, failure, other, success));
  Ok(Open()->CleanUp({.keep = 0}).status());
  EXPECT_THAT(Ids(), ElementsAre(running.id));
}

TEST_F(StoreTest, ADryRunCountsWhatCleaningFrees) {
  Writer run = Begin();
  run.Add(run.NewTask("train"));
  run.End();
  const auto before = Tree(root_);
  EXPECT_EQ(Open()->CleanUp({.keep = 0, .dry_run = true})->bytes, 10);
  EXPECT_EQ(Tree(root_), before);
  EXPECT_EQ(Open()->CleanUp({.keep = 0})->bytes, 10);
}

TEST_F(StoreTest, LeavesNoKeptOutputDangling) {
  Writer old = Begin();
  std::map<std::string, std::string> models;
  for (const char* name : {"linked", "chained", "listed", "valued", "unused"})
    models[name] = Model(old.Add(old.NewTask(name)));
  fs::remove(models["linked"]);
  fs::create_symlink(
      fs::path(models["chained"])
          .lexically_relative(fs::path(models["linked"]).parent_path()),
      models["linked"]);
  Write(old.folder + "/workspace/table", "rows");

  Writer kept = Begin();
  TaskRecord task = kept.NewTask("pick");
  fs::create_symlink(models["linked"], kept.folder + "/workspace/best");
  Write(Model(task), absl::StrCat(Model(task), std::string(100'000, '\n'),
                                  models["listed"]));
  Write(task.log, "read " + models["unused"]);
  task.outputs.parameters["text"] =
      absl::StrCat("'", old.folder, "/workspace' ", models["valued"]);
  kept.Add(task);
  kept.End();

  Ok(Open()->DeleteRuns({old.End()}).status());
  Ok(Open()->CleanUp().status());
  for (const auto& [name, path] : models)
    EXPECT_EQ(fs::exists(path), name != "unused") << name;
  EXPECT_EQ(Read(old.folder + "/workspace/table"), "rows");
  Ok(Open()->DeleteRuns({kept.id}).status());
  EXPECT_TRUE(fs::is_empty(root_ + "/runs"));
}

TEST_F(StoreTest, UnusedEnvironmentsGoWithTheLastRun) {
  Begin().End();
  const std::string idle = root_ + "/python/" + std::string(32, 'a');
  const std::string busy = root_ + "/python/" + std::string(32, 'b');
  for (const std::string& folder : {idle, busy})
    Write(folder + "/pyvenv.cfg", "");
  const int fd = open(busy.c_str(), O_RDONLY | O_CLOEXEC);
  ASSERT_EQ(flock(fd, LOCK_SH), 0);
  Ok(Open()->CleanUp().status());
  EXPECT_TRUE(fs::exists(idle));
  Ok(Open()->CleanUp({.keep = 0}).status());
  EXPECT_FALSE(fs::exists(idle));
  EXPECT_TRUE(fs::exists(busy));
  close(fd);
}

TEST_F(StoreTest, ADamagedRowHidesNoOtherAndCanBeDeleted) {
  const std::string broken = Begin().End();
  Writer run = Begin();
  const TaskRecord lost = run.Add(run.NewTask("lost"));
  run.Add(run.NewTask("whole"));
  Ok(run.journal->Flush());
  Ok(run.database->Script(R"(
      UPDATE runs SET info = x'ff' WHERE number = 1;
      UPDATE tasks SET record = substr(record, 1, 40) WHERE path = 'lost';
      UPDATE results SET record = 7 WHERE path = 'lost';
      UPDATE pieces SET bytes = 'bad' WHERE bytes = CAST('shared' AS BLOB))"));
  const Results::Id result = run.results->OfThisRun("whole")->value();
  EXPECT_FALSE(run.results->Load(result)->has_value());
  run.End();

  EXPECT_THAT(Ids(), ElementsAre(run.id, broken));
  EXPECT_EQ(Open()->FindRun(broken)->state, State::kDamaged);
  EXPECT_EQ(Tasks(run.id).at(0).state, State::kDamaged);
  EXPECT_EQ(Tasks(run.id).at(1).state, State::kSucceeded);
  EXPECT_EQ(Open()->CleanUp({.keep = 1})->runs, 0);
  EXPECT_TRUE(fs::exists(Model(lost)));

  Writer later = Begin();
  later.Add(later.NewTask("mends-the-piece"));
  EXPECT_TRUE(later.results->Load(result)->has_value());
  Ok(Open()->DeleteRuns({broken, run.id}).status());
  EXPECT_THAT(Ids(), ElementsAre(later.id));
  EXPECT_FALSE(fs::exists(run.folder));
}

TEST_F(StoreTest, ARunThatSucceededIsNotResumed) {
  const std::string id = Begin().End();
  EXPECT_TRUE(absl::IsFailedPrecondition(
      Journal::Resume(*Connect(), {.id = id}).status()));
  EXPECT_EQ(Open()->FindRun(id)->state, State::kSucceeded);
}

// The project is on a disk of 4 MiB that only this process sees.
class FullDiskTest : public StoreTest {
 protected:
  void SetUp() override {
    const std::string user = absl::StrCat("0 ", getuid(), " 1");
    const std::string group = absl::StrCat("0 ", getgid(), " 1");
    if (unshare(CLONE_NEWNS) != 0) {
      if (unshare(CLONE_NEWUSER | CLONE_NEWNS) != 0)
        GTEST_SKIP() << "no namespace for a small disk";
      std::ofstream("/proc/self/setgroups") << "deny";
      std::ofstream("/proc/self/uid_map") << user;
      std::ofstream("/proc/self/gid_map") << group;
    }
    if (mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) != 0 ||
        mount("none", project_.c_str(), "tmpfs", 0, "size=4m") != 0) {
      GTEST_SKIP() << "cannot mount a small disk";
    }
  }

  void Fill(const std::string& path) const {
    std::ofstream(path, std::ios::app) << std::string(size_t{4} << 20, 'x');
    ASSERT_EQ(fs::space(project_).available, 0);
  }
};

TEST_F(FullDiskTest, ListsAndDeletesRunsThatFreeNoRoom) {
  const std::string first =
      Begin({.pipeline = "p", .params = {{"key", "made-up-secret"}}}).End();
  const std::string second = Begin().End();
  Fill(project_ + "/other");
  EXPECT_THAT(Ids(), ElementsAre(second, first));
  Ok(Open()->DeleteRuns({first}).status());
  EXPECT_THAT(Ids(), ElementsAre(second));
  EXPECT_FALSE(
      absl::StrContains(Read(root_ + "/penstock.db"), "made-up-secret"));
  EXPECT_EQ(Mode(root_ + "/penstock.db"), 0600);
  fs::remove(project_ + "/other");
  const std::string third = Begin().End();
  EXPECT_THAT(Ids(), ElementsAre(third, second));
}

TEST_F(FullDiskTest, DeletesARunBesideARunningOne) {
  Writer old = Begin();
  Write(Model(old.Add(old.NewTask("train"))),
        std::string(size_t{1} << 20, 'w'));
  old.End();
  Writer running = Begin();
  Fill(project_ + "/other");
  Ok(Open()->DeleteRuns({old.id}).status());
  running.Add(running.NewTask("train"));
  running.End();
  EXPECT_THAT(Ids(), ElementsAre(running.id));
}

TEST_F(FullDiskTest, RecordsTheTaskThatFilledItAndMakesRoomToResume) {
  Writer run = Begin();
  const TaskRecord done = run.Add(run.NewTask("prepare"));
  TaskRecord task = run.NewTask("train");
  Fill(Model(task));
  task.state = State::kFailed;
  run.journal->Record(task);
  run.End(State::kFailed);
  EXPECT_EQ(Tasks(run.id).at(1).state, State::kFailed);

  Ok(Journal::Resume(*Connect(), Open()->FindRun(run.id).value()).status());
  EXPECT_FALSE(fs::exists(Model(task)));
  EXPECT_TRUE(fs::exists(task.log));
  EXPECT_TRUE(fs::exists(Model(done)));
}

}  // namespace
}  // namespace penstock::runner::internal
