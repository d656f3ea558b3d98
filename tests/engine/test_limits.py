"""Past a limit a build is refused before it takes time or memory, and names what to lower."""

import re
import subprocess
import sys

import numpy as np
import pytest

import xlnet
from tests.specs import every_sheet, write_spec
from tests.tuning.tables import problem_of, write_csv
from tests.workbooks import formulas_on_training
from xlnet.planning import limits
from xlnet.planning.resolving import resolve
from xlnet.planning.shrinking import composed

resource = pytest.importorskip("resource")


def _capped():
    resource.setrlimit(resource.RLIMIT_AS, (10**9, 10**9))
    resource.setrlimit(resource.RLIMIT_CPU, (10, 10))  # a backstop, far from what is needed


def rows(count):
    return {"inputs": [[k % 97, k % 13] for k in range(count)], "targets": [[0.5]] * count}


SMALL = every_sheet(batch_size="all")
CASES = {
    "iterations": (SMALL, "--iterations 2000000000", "--iterations"),
    "blocks": (SMALL, "--iterations 150000 --layout blocks --hidden 0", "--iterations"),
    "wide": (SMALL, "--hidden 2000000000", "--hidden"),
    "nearly too wide": (SMALL, "--hidden 3000", "--hidden"),
    "deep": (SMALL, "--hidden " + ",".join(["2"] * 40), "--hidden"),
    "columns": ({"data": rows(5000)}, "--iterations 2", "--batch-size"),
    "derivatives": ({"data": rows(200)}, "--hidden 8,8 --derivatives each", "--derivatives summed"),
    "predictions": ({"data": rows(40_000)}, "--hidden 600 --batch-size 1", "--hidden"),
    "rows": ({"data": rows(50_001)}, "", "50,000"),
}


@pytest.mark.parametrize("case", CASES)
@pytest.mark.slow
def test_too_large_a_workbook_is_refused_within_a_gigabyte(tmp_path, case):
    spec, options, advice = CASES[case]
    write_spec(tmp_path / "big.toml", **spec)
    result = subprocess.run(
        [sys.executable, "-m", "xlnet", "build", "big.toml", *options.split()],
        cwd=tmp_path,
        preexec_fn=_capped,
        capture_output=True,
        text=True,
    )
    assert result.returncode == 2 and advice in result.stderr, result.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["big.toml"]


def _laid_out(source, settings):
    return composed(resolve(source, settings))


@pytest.mark.parametrize(
    ("source", "settings"),
    [
        ("xor", {"iterations": 2 * 10**9}),
        ("xor", {"hidden": [2 * 10**9], "iterations": 10**6}),
        ("xor", {"hidden": [2] * 40}),
        ("regressor", {"hidden": [90, 90], "derivatives": "each"}),
        ("minibatch", {"hidden": [3000]}),
        (None, {"hidden": [3000]}),
        (None, {"batch_size": "all", "hidden": [20], "layout": "rows"}),
    ],
)
def test_the_advice_works_when_it_is_followed(tmp_path, source, settings):
    if source is None:
        inputs = np.random.default_rng(0).normal(size=(700, 3))
        table = write_csv(tmp_path / "a.csv", inputs, np.sin(inputs[:, 0]))
        settings |= {"file": str(table), "target": "y", "iterations": 10}
    with pytest.raises(xlnet.InputError, match="It fits with") as refusal:
        _laid_out(source, settings)
    for option, text in re.findall(r"--([a-z-]+) ([\w,]+)", str(refusal.value)):
        value = list(map(int, text.split(","))) if option == "hidden" else text
        settings[option.replace("-", "_")] = int(text) if option[0] in "ib" else value
    assert _laid_out(source, settings).book.sheets


def test_so_does_the_advice_to_keep_fewer_rows(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_FORMULAS", 40_000)
    spec = {"network": {"hidden": []}, "training": {"batch_size": 1, "iterations": 2}}
    with pytest.raises(xlnet.InputError, match="% of the rows") as refusal:
        _laid_out(write_spec(tmp_path / "a.toml", data=rows(40_000), **spec), {})
    kept = 400 * int(re.search(r"(\d+)%", str(refusal.value))[1])
    assert _laid_out(write_spec(tmp_path / "a.toml", data=rows(kept), **spec), {}).book.sheets


def test_the_defaults_fit_100_classes_and_500_columns(tmp_path):
    table = np.random.default_rng(0).normal(size=(200, 500)), np.arange(200) % 100
    book = composed(problem_of(tmp_path, table)).book
    assert formulas_on_training(book) < 600_000


def test_a_large_workbook_comes_with_warnings(tmp_path, monkeypatch):
    assert xlnet.build("one-step", tmp_path / "a.xlsx").warnings == ()
    monkeypatch.setattr(limits, "SLOW_FORMULAS", 10)
    monkeypatch.setattr(limits, "GOOGLE_CELLS", 10)
    slow, too_large = xlnet.build("one-step", tmp_path / "a.xlsx").warnings
    assert "slow to open" in slow and "Google Sheets" in too_large
