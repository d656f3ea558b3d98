"""Where Excel would draw a workbook differently from LibreOffice."""

from tests.lint import lint
from tests.specs import every_sheet
from tests.workbooks import build_spec


def test_no_chart_draws_the_errors_of_a_diverged_run(office, tmp_path):
    with office.open(build_spec(tmp_path, every_sheet(optimizer="sgd", iterations=60))) as book:
        book.set("learning_rate", 1e6)
        assert book.get("loss_history")[-1] == ["#NUM!"]
        book.save(tmp_path / "diverged.xlsx")
    findings = lint(tmp_path / "diverged.xlsx")
    assert [each for each in findings if "as 0" in each] == []
    assert not any("malformed" in each for each in findings)
