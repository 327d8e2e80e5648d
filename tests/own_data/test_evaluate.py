import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics as reference

from emoguard import Scorer
from emoguard.analysis import metrics
from emoguard.models.labels import LABELS
from emoguard.models.thresholds import least_threshold

ROWS = [
    ("text", "label"),
    ("I am so happy, this is wonderful!", "happy"),
    ("I feel so sad and lonely", "sad"),
    ("you are a useless idiot", "angry"),
    ("what time do you open?", "others"),
    ("you stupid <script>alert(1)</script> idiot", "others"),
]
PAIRS = st.lists(st.tuples(st.sampled_from(LABELS), st.sampled_from(LABELS)), min_size=1)


@given(PAIRS)
def test_scores_agree_with_scikit_learn(pairs):
    gold, found = map(np.array, zip(*pairs, strict=True))
    expected = reference.precision_recall_fscore_support(gold, found, labels=LABELS, zero_division=np.nan)
    for at, name in enumerate(LABELS):
        figures = metrics.detection(gold == name, found == name)[:3]
        np.testing.assert_allclose([f.value if f else np.nan for f in figures], [part[at] for part in expected[:3]])
        assert all(f.low - 1e-9 <= f.value <= f.high + 1e-9 for f in figures if f)
    if present := [name for name in LABELS[:3] if name in gold]:
        mean = metrics.mean_f1(metrics.confusion(gold, found)).value
        assert mean == pytest.approx(reference.f1_score(gold, found, labels=present, average="macro"))


@given(st.integers(0, 3000), st.integers(1, 3000))
def test_intervals_and_mcnemar_agree_with_scipy(first, second):
    expected = stats.binomtest(first, first + second)
    right = np.arange(first + second) < first
    assert metrics.mcnemar(right, ~right) == pytest.approx((first, second, expected.pvalue), abs=1e-9)
    assert metrics.share(first, first + second)[1:] == pytest.approx(expected.proportion_ci(method="wilson"), abs=1e-6)


@given(st.lists(st.floats(0, 0.999), min_size=1), st.floats(0, 0.5))
def test_a_fitted_threshold_keeps_to_its_rate(scores, rate):
    threshold = least_threshold(scores, rate)
    assert np.mean(np.array(scores) >= threshold) <= rate + 1e-6


def test_figures_and_mistakes(run, sheet):
    found = json.loads(run("evaluate", sheet(ROWS), "--json")[1])
    assert found["confusion"]["others"] == {"happy": 0, "sad": 0, "angry": 1, "others": 1}
    assert (found["classes"]["angry"]["precision"]["value"], found["false_warnings"]["value"]) == (0.5, 0.25)
    status, out, _ = run("evaluate", sheet(ROWS))
    assert status == 0
    assert out.splitlines()[-1].split()[:3] == ["6", "others", "angry"]


def test_a_fitted_model_meets_the_rate_and_is_compared(run, sheet, tmp_path, scorer):
    rows = sheet([*ROWS[:-1], ("this is stupid and so are you", "others")])
    fitted = json.loads(run("evaluate", rows, "--false-warnings", "0%", "--out", tmp_path / "m", "--json")[1])["fitted"]
    assert Scorer(tmp_path / "m").thresholds.heated == fitted["heated_threshold"] > scorer.thresholds.heated
    found = json.loads(run("evaluate", rows, "--model", tmp_path / "m", "--json", "--against")[1])
    assert (found["false_warnings"]["value"], found["against"]["false_warnings"]["value"]) == (0, 0.25)
    assert found["against"]["p"] == 1


def test_the_report_in_a_browser(run, sheet, tmp_path, report):
    run("evaluate", sheet(ROWS), "--html", tmp_path / "report.html")
    page = report(tmp_path / "report.html")
    assert page.get_by_text(ROWS[-1][0]).is_visible()
    assert page.get_by_role("img").count() == 2
    assert page.locator("polyline.angry").get_attribute("points")


def test_mistakes_in_use_are_named(run, sheet, tmp_path):
    assert "has a 'label'" in run("evaluate", sheet([["text"], ["hi"]]))[2]
    assert "--false-warnings" in run("evaluate", sheet(ROWS), "--out", tmp_path / "m")[2]
    assert "a name of its own" in run("evaluate", sheet(ROWS), "--html", sheet(ROWS))[2]
    with pytest.raises(SystemExit):
        run("evaluate", sheet(ROWS), "--false-warnings", "0.5")
