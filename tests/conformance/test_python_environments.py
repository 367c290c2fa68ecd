"""Python components on the host get their packages from an index that the test serves."""

# The Python SDK reads annotations in its own way.
# mypy: disable-error-code="no-untyped-def, valid-type, no-any-return"

import base64
import functools
import http.server
import json
import os
import shutil
import subprocess
import sys
import sysconfig
import threading
import zipfile
from pathlib import Path

import pytest
import yaml
from kfp import dsl

PRINT_VERSIONS = "import asked, other; print(asked.VALUE, other.VALUE, end='')"


def make_wheel(folder, name, version, value=None):
    """Its module has VALUE, which its script, also called `name`, prints."""
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{name}-{version}-py3-none-any.whl"
    info = f"{name}-{version}.dist-info"
    files = {
        f"{name}.py": f"VALUE = {value or version!r}\ndef main(): print(VALUE, end='')\n",
        f"{info}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n",
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        f"{info}/entry_points.txt": f"[console_scripts]\n{name} = {name}:main\n",
    }
    files[f"{info}/RECORD"] = "".join(f"{file},,\n" for file in [*files, f"{info}/RECORD"])
    with zipfile.ZipFile(path, "w") as wheel:
        for file, text in files.items():
            wheel.writestr(file, text)
    return path


class Index(http.server.SimpleHTTPRequestHandler):
    def do_GET(self):
        if self.headers["Authorization"] != "Basic " + base64.b64encode(b"me:sesame").decode():
            return self.send_error(401)
        self.server.downloads += self.path.endswith(".whl")  # type: ignore[attr-defined]
        return super().do_GET()


@pytest.fixture
def index(tmp_path):
    """A server that has three versions of the package `asked`, and counts its downloads."""
    for version in "123":
        make_wheel(tmp_path / "index/asked", "asked", version)
    handler = functools.partial(Index, directory=tmp_path / "index")
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        vars(server).update(downloads=0, url=f"http://me:sesame@127.0.0.1:{server.server_port}/")
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


class UsersPython:
    """A virtual environment with `asked` 2 and `other` 1, and with the peers' kfp and pip."""

    def __init__(self, folder):
        self.folder = folder
        subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
        self.site = next(folder.glob("lib/*/site-packages"))
        (self.site / "peers.pth").write_text(sysconfig.get_path("purelib"))
        self.add("asked", "2")
        self.add("other", "1")
        self.env = {name: value for name, value in os.environ.items() if name[:4] != "PIP_"} | {
            "PATH": f"{folder}/bin:{os.environ['PATH']}",
            "PIP_CONFIG_FILE": os.devnull,
            "PIP_NO_CACHE_DIR": "1",
        }

    def add(self, name, version):
        for old in self.site.glob(f"{name}-*.dist-info"):
            shutil.rmtree(old)
        shutil.rmtree(self.site / "__pycache__", ignore_errors=True)
        zipfile.ZipFile(make_wheel(self.folder / "wheels", name, version)).extractall(self.site)

    def files(self):
        files = [path for path in self.folder.rglob("*") if "__pycache__" not in path.parts]
        return {path: path.lstat().st_size for path in files if not path.is_dir()}


@pytest.fixture
def mine(tmp_path, index):
    python = UsersPython(tmp_path / "mine")
    python.env["PIP_INDEX_URL"] = index.url
    return python


@pytest.fixture
def on_host(penstock, compiled, mine):
    """Returns each task's state and output, having checked that the user's Python is unchanged."""

    def run_pipeline(pipeline, *flags, state="SUCCEEDED"):
        before = mine.files()
        done = penstock("run", compiled(pipeline), "--on-host", "--json", *flags, env=mine.env)
        assert done.stdout, done.stderr
        result = json.loads(done.stdout)
        assert result["state"] == state, done.stderr
        assert mine.files() == before
        return [(task["state"], *task["outputs"].values()) for task in result["tasks"]]

    return run_pipeline


def installing(script, program=("python3", "-c", PRINT_VERSIONS)):
    """Returns a component that runs `script`, whose arguments write what `program` prints."""

    @dsl.container_component
    def install(text: dsl.OutputPath(str)):
        command = ["sh", "-ec", script, "sh", "-c", '"$@" > "$0"', text, *program]
        return dsl.ContainerSpec(image="python:3.11", command=command)

    return install


def asking_for(requirement, **options):
    return installing(f'python3 -m pip install {requirement} && "$0" "$@"', **options)


@pytest.mark.parametrize("use_venv", [False, True])
def test_the_sdks_components_share_one_environment(on_host, mine, index, tmp_path, use_venv):
    @dsl.component(
        base_image="python:3.11",
        packages_to_install=["asked==1", "absent; python_version<'3'"],
        pip_index_urls=[index.url],
        pip_trusted_hosts=["127.0.0.1"],
        use_venv=use_venv,
    )
    def versions(number: int) -> str:
        import asked
        import other

        return f"{asked.VALUE} {other.VALUE}"

    @dsl.pipeline
    def three():
        for number in range(3):
            versions(number=number)

    del mine.env["PIP_INDEX_URL"]
    assert on_host(three, "--jobs=3") == [("SUCCEEDED", "1 1")] * 3
    assert on_host(three) == [("CACHED", "1 1")] * 3
    assert index.downloads == 1
    (environment,) = tmp_path.glob(".penstock/python/*")
    for file in environment.rglob("*"):
        assert not file.is_file() or b"sesame" not in file.read_bytes()


@pytest.mark.parametrize(
    "script",
    [
        "(PIP_DISABLE_PIP_VERSION_CHECK=1 python3 -m pip install --quiet 'asked==1' || "
        "PIP_DISABLE_PIP_VERSION_CHECK=1 python3 -m pip install --quiet 'asked==1' --user) "
        '&& "$0" "$@"',
        '# A comment.\npip install --user -i "${PIP_INDEX_URL}" asked==1\n"$0" "$@"\n',
    ],
)
def test_older_forms_are_reused_too(on_host, script):
    assert on_host(installing(script)) == [("SUCCEEDED", "1 1")]
    assert on_host(installing(script)) == [("CACHED", "1 1")]


@pytest.mark.parametrize(
    "script",
    [
        'for name in asked; do pip install --user "$name==1"; done; "$0" "$@"',
        'MINE/bin/python3 -m pip install asked==1 && "$0" "$@"',
        'python3 -m pip install asked==3 && "$0" "$@"',
    ],
)
def test_a_task_that_runs_pip_itself_harms_no_other(on_host, mine, script, tmp_path):
    code = "import subprocess, sys; "
    code += "subprocess.run([sys.executable, '-m', 'pip', 'install', 'asked==1'], stdout=2); "
    program = ["python3", "-c", code * ("==3" in script) + PRINT_VERSIONS]
    component = installing(script.replace("MINE", str(mine.folder)), program)

    assert on_host(component) == [("SUCCEEDED", "1 1")]
    assert list(tmp_path.glob(".penstock/**/asked-1.dist-info")) == []


def test_the_users_settings_move_no_package(on_host, mine):
    mine.env |= {"PIP_TARGET": str(mine.site), "PIP_USER": "1", "PYTHONPATH": str(mine.site)}
    assert on_host(asking_for("asked==1")) == [("SUCCEEDED", "1 1")]


def test_a_change_to_the_users_packages_is_noticed(on_host, mine):
    assert on_host(asking_for("asked==2")) == [("SUCCEEDED", "2 1")]
    mine.add("asked", "3")
    mine.add("other", "5")
    assert on_host(asking_for("asked==2")) == [("SUCCEEDED", "2 5")]


def test_an_environment_moves_with_its_root(on_host, index, tmp_path):
    component = asking_for("asked==1", program=["asked"])
    assert on_host(component) == [("SUCCEEDED", "1")]
    (tmp_path / ".penstock").rename(tmp_path / "a new root")

    assert on_host(component, "--root=a new root", "--no-cache") == [("SUCCEEDED", "1")]
    assert index.downloads == 1


@pytest.mark.parametrize("requirement", ["local/asked-2-py3-none-any.whl", "-r list.txt"])
def test_a_rebuilt_wheel_is_installed_again(on_host, tmp_path, requirement):
    (tmp_path / "list.txt").write_text("./local/asked-2-py3-none-any.whl\n")
    for value in "old", "new":
        make_wheel(tmp_path / "local", "asked", "2", value)
        assert on_host(asking_for(requirement)) == [("SUCCEEDED", f"{value} 1")]
    assert on_host(asking_for(requirement)) == [("CACHED", "new 1")]


def test_an_edited_source_folder_is_installed_again(on_host, tmp_path):
    source = tmp_path / "source"
    source.mkdir()
    (source / "setup.py").write_text(
        "import setuptools; setuptools.setup(name='asked', version='2', py_modules=['asked'])"
    )
    for value in "old", "new":
        (source / "asked.py").write_text(f"VALUE = {value!r}")
        component = asking_for("--no-build-isolation ./source")
        assert on_host(component) == [("SUCCEEDED", f"{value} 1")]
    assert sorted(path.name for path in source.iterdir()) == ["asked.py", "setup.py"]


def test_a_failed_install_is_tried_again(on_host, tmp_path):
    assert on_host(asking_for("asked==4"), state="FAILED") == [("FAILED",)]
    (log,) = tmp_path.glob(".penstock/runs/*/tasks/*.log")
    assert "asked==4" in Path(log).read_text()

    make_wheel(tmp_path / "index/asked", "asked", "4")
    assert on_host(asking_for("asked==4")) == [("SUCCEEDED", "4 1")]


def commands_in(node):
    if isinstance(node, dict):
        yield node.get("command")
        node = list(node.values())
    for child in node if isinstance(node, list) else []:
        yield from commands_in(child)


def test_every_install_script_of_the_corpus_is_understood(on_host, mine, shared, tmp_path):
    scripts = set()
    for path in shared.glob("corpus/**/*.yaml"):
        if "pip install" not in (text := path.read_text()):
            continue
        for command in commands_in(list(yaml.load_all(text, yaml.CSafeLoader))):
            script = str(command[2]) if isinstance(command, list) and len(command) > 2 else ""
            if "pip install" in script and script.rstrip().endswith(('"$@"', '"$*"')):
                scripts.add(script)
    assert len(scripts) > 30

    @dsl.container_component
    def install(script: str):
        return dsl.ContainerSpec(image="python:3.11", command=["sh", "-c", script, "true"])

    @dsl.pipeline
    def installs():
        for script in sorted(scripts):
            install(script=script)

    # This pip only notes which environment it was to install into.
    (mine.site / "pip.py").write_text("import sys; print(sys.prefix, file=open('calls', 'a'))")
    on_host(installs)
    places = {Path(line).parent for line in (tmp_path / "calls").read_text().splitlines()}
    assert places == {tmp_path / ".penstock/python"}
