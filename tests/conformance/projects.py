"""What the tests of users' projects share."""

import subprocess
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
# What a machine with no conda environment has.
BARE = {"PATH": "/usr/bin:/bin", "PENSTOCK_ENGINE": "none"}


def output(*command: object, cwd: Path | None = None, env: dict[str, str] | None = None) -> str:
    """Runs a command that must succeed, and returns what it printed."""
    words = [str(word) for word in command]
    result = subprocess.run(words, capture_output=True, text=True, timeout=3000, cwd=cwd, env=env)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout.strip()


def loaded(program: Path) -> list[str]:
    """The paths of the shared libraries that a program loads."""
    lines = output("ldd", program, env=BARE).splitlines()
    return [line.split("=>")[1].split("(")[0].strip() for line in lines if "=>" in line]
