"""The setup script, on a tiny project whose indexes are folders with a tiny torch."""

import os
import platform
import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest
from tests.abilities import needs, needs_symlinks

import make_venv

ROOT = Path(__file__).parents[2]

needs_cpu_build = needs(platform.system() == "Linux", "separate CPU build of torch")

# A back end that hands over a ready wheel, so that no index needs to have setuptools.
BACK_END = """
import shutil
def build_editable(folder, *_, **__):
    shutil.copy("tiny-1-py3-none-any.whl", folder)
    return "tiny-1-py3-none-any.whl"
"""


def write_wheel(folder, name, version, more=""):
    folder.mkdir(parents=True, exist_ok=True)
    file = folder / f"{name}-{version}-py3-none-any.whl"
    texts = {
        "METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{more}",
        "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        "RECORD": "",
    }
    with zipfile.ZipFile(file, "w") as wheel:
        for part, text in texts.items():
            wheel.writestr(f"{name}-{version}.dist-info/{part}", text)
    return file


def index_with_torch(folder, version):
    wheel = write_wheel(folder / "torch", "torch", version)
    wheel.with_name("index.html").write_text(f'<a href="{wheel.name}">{wheel.name}</a>')
    return folder.as_uri()


@pytest.fixture
def clone(tmp_path, monkeypatch):
    """The user's index has only the CUDA build, as PyPI does, and the other has none yet."""
    clone = tmp_path / "a clone"
    write_wheel(clone, "tiny", "1", "Provides-Extra: dev\nRequires-Dist: torch\n")
    (clone / "scripts").mkdir()
    shutil.copy(make_venv.__file__, clone / "scripts")
    (clone / "constraints.txt").write_text("torch==1.0\n")
    (clone / "ready.py").write_text(BACK_END)
    (clone / "pyproject.toml").write_text(
        '[build-system]\nrequires = []\nbuild-backend = "ready"\nbackend-path = ["."]\n'
    )
    for name in [name for name in os.environ if name.startswith("PIP_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("PIP_DISABLE_PIP_VERSION_CHECK", "1")
    monkeypatch.setenv("PIP_INDEX_URL", index_with_torch(tmp_path / "users", "1.0"))
    monkeypatch.setenv("TORCH_INDEX", (tmp_path / "pytorchs").as_uri())
    return clone


def set_up(clone, *words):
    command = sys.executable, clone / "scripts" / "make_venv.py", *words
    return subprocess.run(command, capture_output=True, text=True)


def torch_after(clone, *words):
    done = set_up(clone, *words)
    assert done.returncode == 0, done.stderr
    (folder,) = clone.glob(".venv/lib/*/site-packages/torch-*")
    return folder.stem.removeprefix("torch-")


@pytest.mark.slow
@needs_cpu_build
def test_torch_is_the_cpu_build_from_the_first_index_that_has_it_unless_cuda_is_chosen(
    clone, tmp_path
):
    (clone / ".venv" / "bin").mkdir(parents=True)
    (clone / ".venv" / "pyvenv.cfg").touch()
    (clone / ".venv" / "bin" / "python").symlink_to("a Python that was uninstalled")
    assert "TORCH_INDEX=URL" in set_up(clone).stderr.splitlines()[-1]

    index_with_torch(tmp_path / "pytorchs", "1.0+cpu")
    assert torch_after(clone) == "1.0+cpu"
    assert set_up(clone).stdout == ""
    assert torch_after(clone, "--torch=cuda") == "1.0"
    assert torch_after(clone, "dev") == "1.0"

    shutil.rmtree(tmp_path / "pytorchs")
    index_with_torch(tmp_path / "users", "1.0+cpu")
    assert torch_after(clone, "--torch=cpu") == "1.0+cpu"


def test_a_folder_that_is_no_environment_is_never_cleared(clone):
    (clone / ".venv").mkdir()
    (clone / ".venv" / "notes.txt").touch()
    assert set_up(clone).stderr.endswith("move it away\n")
    assert (clone / ".venv" / "notes.txt").exists()


@needs_symlinks
def test_nor_is_one_that_a_link_leads_to(clone, tmp_path):
    (tmp_path / "shared").mkdir()
    (tmp_path / "shared" / "pyvenv.cfg").touch()
    (clone / ".venv").symlink_to(tmp_path / "shared")
    (tmp_path / "shared" / "lib").mkdir()
    assert set_up(clone).stderr.endswith("move it away\n")
    assert (tmp_path / "shared" / "lib").exists()


@pytest.mark.parametrize(
    ("python", "system", "machine", "release", "complaint"),
    [
        ("3.9.6", "Darwin", "arm64", "15.1", "Python 3.11 to 3.14 is needed, and this is 3.9"),
        ("3.15.0", "Linux", "x86_64", "2.39", "this is 3.15"),
        ("3.12.1", "Darwin", "x86_64", "15.1", "has no build"),
        ("3.12.1", "Darwin", "arm64", "13.6", "has no build"),
        ("3.12.1", "Windows", "ARM64", "", "has no build"),
        ("3.12.1", "Linux", "x86_64", "", "has no build"),  # musl
        ("3.12.1", "Darwin", "arm64", "14.0", None),
        ("3.14.0", "Linux", "aarch64", "2.28", None),
        ("3.11.9", "Windows", "AMD64", "", None),
    ],
)
def test_what_serves(python, system, machine, release, complaint, monkeypatch):
    answers = {
        "python_version_tuple": python.split("."),
        "system": system,
        "machine": machine,
        "platform": f"{system}-{machine}",
        "mac_ver": (release, "", ""),
        "libc_ver": ("", release),
    }
    for name, answer in answers.items():
        monkeypatch.setattr(platform, name, lambda answer=answer: answer)
    assert complaint in make_venv.objection() if complaint else not make_venv.objection()


def test_the_oldest_python_is_the_projects():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert project["requires-python"].startswith(f">={make_venv.VERSIONS[0]}")
