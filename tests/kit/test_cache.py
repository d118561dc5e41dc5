"""The compile cache."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import gymnasium as gym
import numba
import numpy as np
import pytest
from numba.core import codegen
from tests.abilities import needs_symlinks

import igroteka
from igroteka.engine import compiling
from igroteka.engine.compiler import cache

PROGRAM = """
import gymnasium as gym
env = gym.make("walk:own/Walk-v0")
env.reset(seed=0)
print(env.step(0)[1])
"""
HELPER = "from igroteka import kit\nBONUS = {}\n@kit.compiled\ndef bonus():\n    return BONUS\n"


def elsewhere(program=PROGRAM):
    variables = {name: x for name, x in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    command = [sys.executable, "-B", "-c", program]
    return float(subprocess.check_output(command, env=variables, text=True))


def pay():
    env = gym.make("own/Walk-v0")
    env.reset(seed=0)
    return env.step(0)[1]


def kept(folder="."):
    return {file: file.stat().st_mtime_ns for file in Path(folder).rglob("*.nbc")}


@pytest.fixture(autouse=True)
def forget(monkeypatch):
    """Makes this process read the disk again."""
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    monkeypatch.setattr(compiling, "_loaded", {})
    return compiling._loaded.clear


def test_another_process_reuses_a_kernel_until_the_game_or_a_helper_is_edited(walk):
    Path("helper.py").write_text(HELPER.format(10))
    walk("import igroteka", "import igroteka, helper", "return PAY", "return helper.bonus() + PAY")
    assert pay() == 11
    files = kept()
    assert (elsewhere(), kept()) == (11, files)
    Path("helper.py").write_text(HELPER.format(20))
    assert elsewhere() == 21
    Path("walk.py").write_text(Path("walk.py").read_text().replace("[1.0,", "[3.0,"))
    assert elsewhere() == 23


def test_a_patched_table_takes_effect_and_poisons_nothing(walk, forget):
    module = walk()
    assert pay() == 1
    module.PAY[0] = 5
    assert pay() == 5
    module.PAY = np.array([1.0, 2.0])
    forget()
    files = kept()
    assert (pay(), kept(), len(files)) == (1, files, 2)


def test_a_game_without_a_file_follows_its_cells(walk):
    walk()
    cells = {"__name__": "__main__"}
    exec(Path("walk.py").read_text().replace("return PAY", "return stride(game) * PAY"), cells)
    assert pay() in (1, 2)
    exec("@kit.compiled\ndef stride(game):\n    return 7", cells)
    assert (pay(), kept()) == (7, {})


def test_a_damaged_file_is_compiled_again(walk, forget):
    walk()
    pay()
    (file,) = kept()
    whole = file.read_bytes()
    for damaged in (b"", whole[:-1000] + bytes(1000)):
        file.write_bytes(damaged)
        forget()
        assert pay() == 1
        assert file.read_bytes() != damaged


def test_the_key_has_the_cpu_and_the_compiler(monkeypatch):
    keys = {cache.key_of("code")}
    monkeypatch.setattr(codegen.CPUCodegen, "magic_tuple", lambda _: ("x86_64", "old", "-avx"))
    keys.add(cache.key_of("code"))
    monkeypatch.setattr(cache, "_compiler", cache._compiler.__wrapped__)
    monkeypatch.setattr(cache.numba, "__version__", "0.1")
    assert len(keys | {cache.key_of("code")}) == 3


def test_old_versions_go_but_not_those_of_a_namesake(walk, monkeypatch):
    monkeypatch.setattr(cache, "KEPT", 1)
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(Path("shared").absolute()))
    walk()
    text = Path("walk.py").read_text()
    for owner, worth in (("a", 1), ("b", 2), ("b", 3)):
        file = Path(owner, "game", "walk.py").absolute()
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text.replace("[1.0,", f"[{worth}.0,"))
        exec(compile(file.read_text(), file, "exec"), {})
        assert pay() == worth
    assert len(kept("shared")) == len({file.parent for file in kept("shared")}) == 2


def test_kernels_run_with_no_writable_cache(walk, monkeypatch):
    def refuse(**_):
        raise PermissionError

    monkeypatch.setattr("tempfile.TemporaryFile", refuse)  # how numba tries a folder
    walk()
    assert (pay(), kept()) == (1, {})


@needs_symlinks
def test_stray_files_change_nothing(own_folder):
    source = Path(igroteka.__file__).parent
    shutil.copytree(source, "igroteka", ignore=shutil.ignore_patterns("__pycache__"))
    for folder in ("engine", "bullet_hell/data/cards", "bullet_hell/data/stages"):
        for suffix in ("py", "toml"):
            Path("igroteka", folder, f"._01-rules.{suffix}").write_bytes(b"\0\5\x16\7\xff")
            Path("igroteka", folder, f".#tasks.{suffix}").symlink_to("nobody@nowhere")
    program = (
        "import gymnasium as gym, igroteka; from igroteka.engine import compiling\n"
        "assert igroteka.__file__.startswith(__import__('os').getcwd())\n"
        "gym.make('igroteka/BulletHell-v0'); print(int(compiling.engine_digest()[:8], 16))"
    )
    assert elsewhere(program) == int(compiling.engine_digest()[:8], 16)
