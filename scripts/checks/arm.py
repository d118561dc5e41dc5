"""Play on an emulated ARM, with Debian's Python and the aarch64 wheels, is the same as here."""

import json
import os
import shutil
import sys
from pathlib import Path

from checks.project import Project, Skipped
from make_venv import ROOT

# The default processor has pointer authentication, which is very slow to emulate.
EMULATOR = "qemu-aarch64-static", "-cpu", "neoverse-n1"
# The emulator would show the host's /proc/cpuinfo, which crashes ONNX Runtime and misleads LLVM.
CORE = """processor\t: {}
Features\t: fp asimd aes pmull sha1 sha2 crc32 atomics fphp asimdhp cpuid asimdrdm lrcpc asimddp
CPU implementer\t: 0x41
CPU architecture: 8
CPU variant\t: 0x4
CPU part\t: 0xd0c
CPU revision\t: 1

"""
PLATFORMS = "manylinux2014_aarch64", *(f"manylinux_2_{x}_aarch64" for x in range(17, 29))

# One task of each game, in its default observation, since the emulator's time goes into compiling.
TASKS = "tetris-small", "kombat", "monster-land", "bullet-hell", "fleet-battle"
# One file holds layers and the other a graph.
POLICIES = "pretrained", ROOT / "tests" / "agents" / "data" / "pqn-2" / "policy.npz"

PLAY_POLICIES = """
import json, platform, sys
from igroteka_agents import evaluate
played = [
    evaluate("tetris-small", policy, 8, step_limit=300)["per_episode"]
    for policy in sys.argv[1:]
]
print(json.dumps([platform.machine(), played]))
"""
REPEAT_PLAYTHROUGHS = """
import json, pathlib, sys
from tests.contract import test_playthroughs as tests
from igroteka import registry
for name in sys.argv[1:]:
    kind = next(iter(registry.load_task(name).observations))
    file = pathlib.Path(tests.__file__).with_name("playthroughs") / f"{name}.json"
    recorded = json.loads(file.read_text())[f"obs_type={kind}"]
    played = tests.playthrough(name, obs_type=kind)
    assert played == recorded, f"{name} gave {played}, not {recorded}"
"""


def unpack_python(project: Project, root: Path) -> Path:
    """apt keeps its lists in the project, so this needs no rights and changes no system file."""
    state = project.folder / "apt"
    for part in ("lists/partial", "archives/partial"):
        (state / part).mkdir(parents=True)
    (state / "status").touch()
    settings = {
        **dict.fromkeys(("APT::Architecture", "APT::Architectures"), "arm64"),
        **dict.fromkeys(("Dir::State", "Dir::Cache"), state),
        "Dir::State::status": state / "status",
    }
    apt = "apt-get", "-qq", *(f"--option={key}={value}" for key, value in settings.items())
    project.run(*apt, "update")
    project.run(
        *apt, "install", "--download-only", "--no-install-recommends", "python3", "libstdc++6"
    )
    for package in state.glob("archives/*.deb"):
        project.run("dpkg-deb", "--extract", package, root)
    if not (root / "lib").exists():  # newer releases keep even the loader under /usr
        (root / "lib").symlink_to("usr/lib")
    return (root / "usr" / "bin" / "python3").resolve()


def prepare(project: Project, built: Path) -> tuple[object, ...]:
    """The command that starts the emulated Python."""
    root, site = project.folder / "root", project.folder / "site"
    python = unpack_python(project, root)
    (root / "proc").mkdir(exist_ok=True)
    (root / "proc" / "cpuinfo").write_text("".join(map(CORE.format, range(os.cpu_count() or 1))))
    project.install(
        *("--target", site, "--python-version", python.name.removeprefix("python")),
        *(f"--platform={name}" for name in PLATFORMS),
        *("--only-binary=:all:", "--constraint", ROOT / "constraints.txt", built, "pytest"),
    )
    # Bytecode is the same on every processor, and much sooner made on this one.
    largest = root / "usr" / "lib" / python.name, site / "numba", site / "numpy"
    project.run(sys.executable, "-m", "compileall", "-q", "-x", "/(tests?|cuda)/", *largest)
    return *EMULATOR, "-L", root, "-E", f"PYTHONPATH={site}:{ROOT}", python


def arm(folder: Path, built: Path) -> None:
    if not all(map(shutil.which, (EMULATOR[0], "apt-get"))):
        raise Skipped("it needs apt and qemu-user-static")
    project = Project(folder)
    emulated = prepare(project, built)
    here, there = (
        json.loads(project.run(*python, "-c", PLAY_POLICIES, *POLICIES).splitlines()[-1])
        for python in ((sys.executable,), emulated)
    )
    assert there[0] == "aarch64"
    assert there[1] == here[1], "a policy file plays otherwise"
    project.run(*emulated, "-c", REPEAT_PLAYTHROUGHS, *TASKS)
