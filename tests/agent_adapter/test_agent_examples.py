import runpy
import subprocess
import sys
from pathlib import Path

import pytest
from agent_samples import DEESCALATE

from emoguard.tone import OPENERS, REPLACEMENTS

ROOT = Path(__file__).parents[2]


def output_of(name, capsys):
    runpy.run_path(str(ROOT / "examples" / f"agent_{name}.py"), run_name="__main__")
    return capsys.readouterr().out


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("router", f"{OPENERS['human']} I have called a colleague."),
        ("langchain", "I will check the order now."),
        ("openai_agents", DEESCALATE),
        ("pydantic_ai", REPLACEMENTS["comfort"]),
    ],
    ids=lambda value: value[:13],
)
def test_an_example_runs(capsys, name, expected):
    assert expected in output_of(name, capsys)


def test_the_docs_show_what_the_example_prints(capsys):
    assert f"```text\n{output_of('hook', capsys)}```" in (ROOT / "docs" / "agents.md").read_text()


def test_the_hook_needs_no_framework_and_a_binding_names_its_extra():
    script = """
import importlib, sys
for name in ("langchain", "langchain_core", "agents", "pydantic_ai", "pydantic", "openai", "anthropic", "torch"):
    sys.modules[name] = None
from emoguard import MissingExtraError
from emoguard.adapters.agent import EmotionHook
print(EmotionHook().before("you are a useless idiot").advice.route)
for binding in ("langchain", "openai_agents", "pydantic_ai"):
    try:
        importlib.import_module(f"emoguard.adapters.agent.{binding}")
    except MissingExtraError as error:
        print(str(error).split()[-1])
"""
    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert printed.split() == ["deescalate", '".[langchain]"', '".[openai-agents]"', '".[pydantic-ai]"']
