"""`runs replay` under a real gdb, at a real terminal, and in a real container."""

import os
import pty
import select
import signal
from pathlib import Path

import pytest
from container_engine import IMAGE
from kfp import dsl, kubernetes

PACKAGE = "//tests/integration/debugging"
SOURCE = Path(__file__).parents[1] / "integration/debugging/cut.cc"

# It tries to spoil its input, and writes to its checkpoint and the workspace.
SPEC = """
name: Spoil
inputs:
- {name: data, type: Dataset}
- {name: status, type: Integer}
- {name: state, type: Checkpoint}
outputs: [{name: out, type: Dataset}]
implementation:
  container:
    image: %s
    env: {GREETING: hello}
    command:
    - sh
    - -c
    - |
      echo spoilt >"$0"
      echo a >>"$1/count"; echo a >>/kfp-workspace/count
      echo "$GREETING $(cat "$0") $(cat "$1/count" /kfp-workspace/count | wc -l) $(cat)" | tee "$2"
      exit "$3"
    - {inputPath: data}
    - {checkpointPath: state}
    - {outputPath: out}
    - {inputValue: status}
"""


@pytest.fixture
def crashed(built, run):
    """Leaves a run whose task `first` has crashed, and returns the pipeline's program."""
    program = built(f"{PACKAGE}:cuts")
    assert run(program, "run", "--param", "bytes=-1").returncode == 1
    return program


def place_of_crash():
    lines = SOURCE.read_text().splitlines()
    return f"cut.cc:{next(i for i, line in enumerate(lines, 1) if 'must name this' in line)}"


def stored_files(folder):
    files = (path for path in folder.glob(".penstock/**/*") if path.is_file())
    return {path: path.read_bytes() for path in files if not path.name.endswith("-shm")}


class Terminal:
    """A program whose controlling terminal this test types at."""

    def __init__(self, command, folder, env):
        self.pid, self.fd = pty.fork()
        if self.pid == 0:
            try:
                os.chdir(folder)
                os.execve(command[0], command, env)
            finally:
                os._exit(127)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.pid:
            os.kill(self.pid, signal.SIGTERM)
        os.close(self.fd)

    def wait_for(self, text):
        seen = b""
        while text.encode() not in seen:
            assert select.select([self.fd], [], [], 120)[0], seen
            seen += os.read(self.fd, 1)

    def type(self, text):
        os.write(self.fd, text.encode())

    def status(self):
        pid, self.pid = self.pid, 0
        return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


@pytest.mark.parametrize("from_pipeline", [True, False])
def test_gdb_names_the_line_of_a_crash(built, crashed, run, tmp_path, from_pipeline):
    program = crashed if from_pipeline else built("//tools:penstock")
    under = "gdb -batch -ex run -ex bt --args"
    result = run(program, "runs", "replay", "-t", "first", "--under", under, "--scratch", tmp_path)
    frames = [line for line in result.stdout.splitlines() if line.startswith("#0 ")]
    assert len(frames) == 1, result.stdout + result.stderr
    assert "RunCut" in frames[0]
    assert frames[0].endswith(place_of_crash())


def test_gdb_has_the_terminal_and_ctrl_c(crashed, tmp_path):
    command = [crashed, "runs", "replay", "-t", "first", "--under", "gdb -q -nx --args"]
    env = os.environ | {"TERM": "dumb", "TMPDIR": str(tmp_path)}
    with Terminal(command, tmp_path, env) as terminal:
        terminal.wait_for("(gdb) ")
        terminal.type("\x03")
        terminal.wait_for("Quit")
        terminal.type("run\n")
        terminal.wait_for(place_of_crash())
        terminal.wait_for("(gdb) ")
        terminal.type("set confirm off\nquit 5\n")
        assert terminal.status() == 5


def test_a_container_is_replayed_and_changes_nothing(built, penstock, podman, tmp_path):
    (tmp_path / "spoil.yaml").write_text(SPEC % IMAGE)
    (tmp_path / "data").write_text("kept")
    inputs = ["--param", "data=data", "--param", "status=3"]
    assert "exit status 3" in penstock("run", "spoil.yaml", *inputs, env=podman.env).stderr
    before = stored_files(tmp_path)
    replay = ["runs", "replay", "-t", "spoil", "--scratch", str(tmp_path)]

    failed = penstock(*replay, env=podman.env, input="typed")
    assert (failed.returncode, failed.stdout) == (3, "hello kept 4 typed\n"), failed.stderr
    flags = ["--param", "status=0", "--under", "env GREETING=hi"]
    mended = penstock(*replay, *flags, env=podman.env, input="again")
    assert mended.returncode == 0, mended.stderr
    assert Path(mended.stdout.split("out: ")[1].strip()).read_text() == "hi kept 4 again\n"

    command = [built("//tools:penstock"), *replay, "--under", "sh -c 'test -t 0 && exit 9'"]
    with Terminal(command, tmp_path, podman.env) as terminal:
        assert terminal.status() == 9
    assert stored_files(tmp_path) == before
    assert podman.containers() == []


def test_a_task_gets_its_secret_and_a_copy_of_its_claim(compiled, penstock, tmp_path):
    @dsl.container_component
    def tally():
        script = 'echo a >>/penstock-claim/n; echo "$TOKEN $(wc -l </penstock-claim/n)"; exit 4'
        return dsl.ContainerSpec(image=IMAGE, command=["sh", "-c", script])

    @dsl.pipeline
    def supplied():
        claim = kubernetes.CreatePVC(
            pvc_name_suffix="-n", access_modes=["ReadWriteOnce"], size="1Gi"
        )
        task = tally()
        kubernetes.mount_pvc(task, pvc_name=claim.outputs["name"], mount_path="/penstock-claim")
        kubernetes.use_secret_as_env(task, "login", {"token": "TOKEN"})

    (tmp_path / "token").write_text("word")
    secret = ["--secret", "login/token=token"]
    assert "word 1" in penstock("run", compiled(supplied), "--on-host", *secret).stderr
    before = stored_files(tmp_path)
    replay = ["runs", "replay", "-t", "tally", "--scratch", tmp_path]
    result = penstock(*replay, *secret)
    assert (result.returncode, result.stdout) == (4, "word 2\n"), result.stderr
    assert "give it with --secret login/token" in penstock(*replay).stderr
    assert stored_files(tmp_path) == before
