"""A real Podman that keeps to one folder, knows no registry, and gives containers no network."""

import os
import re
import shutil
import subprocess
import tarfile
from pathlib import Path

IMAGE = "localhost/penstock-test:1"
HOST = "10.0.2.2"

# What a small virtual machine needs: crun fails on some cgroup layouts, and Podman's default
# ulimits can be above the hard ones.
SETTINGS = {
    "CONTAINERS_CONF": """
[containers]
netns = "none"
default_ulimits = ["nofile=1024:1024", "nproc=1024:1024"]
[engine]
runtime = "runc"
cgroup_manager = "cgroupfs"
events_logger = "none"
lock_type = "file"
tmp_dir = "{folder}/tmp"
""",
    "CONTAINERS_STORAGE_CONF": """
[storage]
driver = "vfs"
graphroot = "{folder}/graph"
rootless_storage_path = "{folder}/graph"
runroot = "{folder}/run"
""",
    "CONTAINERS_REGISTRIES_CONF": "unqualified-search-registries = []\n",
}


class Podman:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.env = os.environ | {"PENSTOCK_ENGINE": "podman"}
        for variable, text in SETTINGS.items():
            path = folder / variable.lower()
            path.write_text(text.format(folder=folder))
            self.env[variable] = str(path)

    def __call__(self, *arguments: str | Path) -> str:
        """Runs podman and returns its output."""
        return subprocess.check_output(["podman", *arguments], env=self.env, text=True)

    def with_network(self, mode: str) -> dict[str, str]:
        """Returns variables for another `netns`. With slirp4netns, HOST is this loopback."""
        path = self.folder / f"{mode}.conf"
        settings = SETTINGS["CONTAINERS_CONF"].format(folder=self.folder)
        settings += 'network_cmd_options = ["allow_host_loopback=true"]\n'
        path.write_text(settings.replace('netns = "none"', f'netns = "{mode}"'))
        return self.env | {"CONTAINERS_CONF": str(path)}

    def containers(self) -> list[str]:
        return self("ps", "--all", "--quiet").split()

    def make_image(self, name: str = IMAGE, edition: str = "1") -> None:
        """Makes an image of this machine's BusyBox, with $EDITION set and `echo` as entrypoint."""
        busybox = shutil.which("busybox")
        assert busybox, "busybox is not on PATH"
        libraries = subprocess.run(["ldd", busybox], capture_output=True, text=True).stdout
        archive = self.folder / "image.tar"
        with tarfile.open(archive, "w", dereference=True) as tar:
            tar.add(busybox, "bin/busybox")
            for library in re.findall(r"/\S+", libraries):
                tar.add(library)
            applets = subprocess.check_output([busybox, "--list"], text=True).split()
            for applet in sorted(set(applets) - {"busybox"}):
                link = tarfile.TarInfo(f"bin/{applet}")
                link.type, link.linkname = tarfile.SYMTYPE, "busybox"
                tar.addfile(link)
        changes = ["ENV PATH=/bin", f"ENV EDITION={edition}", 'ENTRYPOINT ["echo", "entry"]']
        self("import", "--quiet", *(f"--change={change}" for change in changes), archive, name)
