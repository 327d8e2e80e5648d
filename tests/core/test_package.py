"""The built wheel, away from the checkout, with no network and none of the extras."""

import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
BASE_INSTALL_ONLY = """
import sys

class NoExtras:
    def find_spec(self, name, path, target=None):
        if name in {"torch", "transformers", "sklearn", "flask", "telegram", "redis", "langchain"}:
            raise ModuleNotFoundError(name=name)

def no_network(event, args):
    assert event not in ("socket.connect", "socket.getaddrinfo")

sys.meta_path = [NoExtras(), *(finder for finder in sys.meta_path if "editable" not in repr(finder))]
sys.addaudithook(no_network)
"""


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    ignored = shutil.ignore_patterns(".*", "build", "*.egg-info", "__pycache__")
    source = shutil.copytree(ROOT, folder / "source", symlinks=True, ignore=ignored)
    subprocess.run([sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", folder, source], check=True)
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as archive:
        archive.extractall(folder / "site")
    return folder / "site"


def python(site, code):
    return subprocess.run([sys.executable, "-c", BASE_INSTALL_ONLY + code], cwd=site, capture_output=True, text=True)


def test_the_wheel_holds_all_the_source_in_one_small_package(wheel):
    assert [path.name for path in wheel.iterdir() if path.suffix != ".dist-info"] == ["emoguard"]
    assert sum(path.stat().st_size for path in wheel.rglob("*") if path.is_file()) < 20e6
    for folder, place in [("emoguard", "emoguard"), ("adapters", "emoguard/adapters"), ("models", "emoguard/models")]:
        files = [path for path in (ROOT / folder).rglob("*.*") if "__pycache__" not in path.parts]
        assert [path for path in files if not (wheel / place / path.relative_to(ROOT / folder)).exists()] == []


def test_it_works_offline_with_no_extra(wheel):
    code = """
import emoguard, emoguard.cli
assert "site" in emoguard.__file__
assert not emoguard.Scorer(device="cpu").score("das ist wirklich eine Frechheit von dir").readable
sys.exit(emoguard.cli.main(["check", "you are a useless idiot"]))
"""
    done = python(wheel, code)
    assert (done.returncode, done.stdout[:4], done.stderr) == (1, "warn", "")


@pytest.mark.parametrize(
    ("code", "extra"),
    [
        ("import emoguard.models.torch_runtime", "gpu"),
        ("import runpy; runpy.run_module('emoguard.models.training', run_name='__main__')", "train"),
        ("import emoguard; emoguard.Scorer('hf:owner/name')", "transformers"),
        ("import emoguard.adapters.telegram", "telegram"),
        ("import emoguard.adapters.flask", "server"),
    ],
)
def test_a_missing_extra_is_named(wheel, code, extra):
    assert f'pip install ".[{extra}]"' in python(wheel, code).stderr
