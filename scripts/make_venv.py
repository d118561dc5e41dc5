"""Set up `.venv` with the tested versions, or do nothing if it is up to date.

Any Python from 3.6 runs this file, so that it can find a better one or say which it needs.
"""

import argparse
import hashlib
import importlib.util
import os
import platform
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = str(VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python"))

VERSIONS = "3.11", "3.12", "3.13", "3.14"  # PettingZoo takes no others
EXTRAS = {"run": "render,train", "dev": "dev"}
CPU_INDEX = "https://download.pytorch.org/whl/cpu"

# The machines for which both torch and numba have wheels, with the oldest glibc or macOS.
MACHINES = {
    ("Linux", "x86_64"): (2, 28),
    ("Linux", "aarch64"): (2, 28),
    ("Darwin", "arm64"): (14,),
    ("Windows", "AMD64"): (),
}


class Refusal(Exception):
    """One line that tells the user what to do."""


def say(line: str) -> None:
    print(f"igroteka: {line}", flush=True)


def objection() -> str:
    """Why the Python that runs this cannot serve, if it cannot."""
    version = ".".join(platform.python_version_tuple()[:2])
    if version not in VERSIONS:
        return (
            f"Python {VERSIONS[0]} to {VERSIONS[-1]} is needed, and this is {version}: "
            "install one, or name it with PYTHON=/path/to/python"
        )
    system, machine = platform.system(), platform.machine()
    release = platform.mac_ver()[0] if system == "Darwin" else platform.libc_ver()[1]
    oldest = MACHINES.get((system, machine))
    if oldest is None or tuple(map(int, re.findall(r"\d+", release))) < oldest:
        return (
            f"torch or numba has no build for this Python's {platform.platform()}: "
            "docs/guide/installing.md lists the machines that work"
        )
    needed = "ensurepip", *(["pip"] if sys.prefix != sys.base_prefix else [])
    if not any(map(importlib.util.find_spec, needed)):
        return f"this Python cannot make an environment: install python{version}-venv"
    return ""


def answer(*command: str) -> str:
    """What a command prints, or nothing if it fails."""
    try:
        return os.fsdecode(subprocess.check_output(command, stderr=subprocess.DEVNULL)).strip()
    except (OSError, subprocess.CalledProcessError):
        return ""


def find_python() -> str:
    """This one if it serves, or else the first on the path that does."""
    names = sys.executable, *(f"python{version}" for version in VERSIONS), "python3", "python"
    launchers = [("py", f"-{version}") for version in VERSIONS if os.name == "nt"]
    for command in [(name,) for name in names] + launchers:
        found = answer(*command, __file__, "--offer")
        if found:
            return found
    raise Refusal(objection() or "found no Python that can make .venv: name one with PYTHON=")


def stamp(purpose: str) -> Path:
    return VENV / f"{purpose}-ready"


def stamped(purpose: str) -> str:
    return stamp(purpose).read_text("utf-8") if stamp(purpose).exists() else ""


def state() -> str:
    """Where `.venv` is, which its scripts depend on, and a digest of what it is made from."""
    sources = [(ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt")]
    return f"{VENV.resolve()}\n{hashlib.sha256(b''.join(sources)).hexdigest()}\n"


def venv_serves() -> bool:
    moved = stamped("run").partition("\n")[0] not in ("", str(VENV.resolve()))
    return not moved and bool(answer(PYTHON, __file__, "--offer"))


def make_venv() -> None:
    python = find_python()
    if VENV.is_symlink() or (any(VENV.glob("*")) and not (VENV / "pyvenv.cfg").exists()):
        raise Refusal(f"{VENV} does not serve, and is a link or no plain environment: move it away")
    say(f"{'replacing the unusable' if VENV.exists() else 'making'} .venv with {python}")
    subprocess.check_call([python, "-m", "venv", "--clear", "--without-pip", str(VENV)])


def torch_version() -> str:
    pins = (ROOT / "constraints.txt").read_text("utf-8")
    return str(re.findall(r"^torch==(\S+)", pins, re.MULTILINE)[0])


def install_cpu_torch(pip_install: "list[str]") -> None:
    """From the user's own indexes if they have it. PyTorch's is asked for nothing but torch."""
    if platform.system() != "Linux":  # elsewhere PyPI's build is for the CPU
        subprocess.check_call([*pip_install, "--no-deps", f"torch=={torch_version()}"])
        return
    command = [*pip_install, "--no-deps", f"torch=={torch_version()}+cpu"]
    first = subprocess.run(command, stderr=subprocess.PIPE)
    if first.returncode and b"No matching distribution" in first.stderr:
        index = os.environ.get("TORCH_INDEX") or CPU_INDEX
        if subprocess.call([*command, "--index-url", index]):
            raise Refusal(
                f"neither your indexes nor {index} gave torch's CPU build: "
                "name a mirror with TORCH_INDEX=URL, or take PyPI's 3 GB with TORCH=cuda"
            )
    elif first.returncode:
        sys.stderr.buffer.write(first.stderr)
        first.check_returncode()


def installed(package: str) -> str:
    """Its version in `.venv`, or nothing."""
    for site in ("lib/*/site-packages", "Lib/site-packages"):
        for folder in VENV.glob(f"{site}/{package}-*.dist-info"):
            return folder.stem.partition("-")[2]
    return ""


def install(purpose: str, build: str) -> None:
    """With no `build`, a torch of the tested version stays, whichever build it is."""
    if not installed("pip"):
        subprocess.check_call(
            [PYTHON, "-m", "ensurepip", "--default-pip"], stdout=subprocess.DEVNULL
        )
    # Python compiles the modules that it imports, which are few of torch's and Ray's.
    pip_install = [PYTHON, "-m", "pip", "install", "--no-compile"]
    wanted = ["--constraint", "constraints.txt", "--editable", f".[{EXTRAS[purpose]}]"]
    if build == "cuda":
        say("taking torch's CUDA build, a download of about 3 GB")
        wanted.append(f"torch==={torch_version()}")  # `==` would be content with the CPU build
    elif build == "cpu" or installed("torch").partition("+")[0] != torch_version():
        say("installing torch's CPU build")
        install_cpu_torch(pip_install)
    say(f"installing Igroteka with the extras {EXTRAS[purpose]}")
    subprocess.check_call([*pip_install, *wanted], cwd=str(ROOT))


def set_up(purpose: str, build: str) -> None:
    if build == "cuda" and platform.system() != "Linux":
        raise Refusal("TORCH=cuda is for Linux; on Windows, install pytorch.org's build into .venv")
    if not venv_serves():
        make_venv()
    builds = {"cuda": torch_version(), "cpu": f"{torch_version()}+cpu"}
    if stamped(purpose) != state() or (build and installed("torch") != builds[build]):
        done = {purpose, "run"}
        for each in filter(stamped, done):  # an install that is cut short must be made again
            stamp(each).write_text(f"{VENV.resolve()}\n", "utf-8")
        install(purpose, build)
        for each in done:
            stamp(each).write_text(state(), "utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("purpose", nargs="?", choices=[*EXTRAS], default="run")
    parser.add_argument("--torch", choices=["cpu", "cuda"], default="", help="its build")
    parser.add_argument("--offer", action="store_true", help="print this Python, if it serves")
    given = parser.parse_args()
    if given.offer:  # the one under an environment, as that may be about to go
        print("" if objection() else getattr(sys, "_base_executable", sys.executable))
        return
    try:
        set_up(given.purpose, given.torch)
    except Refusal as refusal:
        sys.exit(f"igroteka: {refusal}")
    except subprocess.CalledProcessError as error:
        sys.exit(f"igroteka: {error.cmd[2]} has failed, for the reason above")
    except KeyboardInterrupt:
        sys.exit("igroteka: interrupted; the same command goes on")


if __name__ == "__main__":
    main()
