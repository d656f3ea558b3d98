"""The Dashboard for text: the scores, a prompt, what the network writes, and where it looks."""

from xlnet.calc import Expr, Ref
from xlnet.calc.functions import joined, where
from xlnet.sheet import Chart, ChartAxis, Series, decimals
from xlnet.study.tokens import TextSetup
from xlnet.study.writing import Writing
from xlnet.views.charts import by_iteration
from xlnet.views.dashboard import controls, frame
from xlnet.views.dashboard.panel import Stack
from xlnet.views.draft import Draft
from xlnet.views.look import BLUE, DATA, ERROR, FORWARD, INK, ORANGE, TEXT, WORDS, sentence
from xlnet.views.status import RunVerdict, Status
from xlnet.views.text import curve as curves
from xlnet.views.text import maps, prompt, verdicts
from xlnet.views.text.predictions import ScoredLines

_LEFT, _MIDDLE, _GAP = (50, 50, 84, 84), (60, 76, 88), 16  # pixels
_MOST_EXAMPLES = 8
_LABEL = TEXT.but(align="left")
_HEAD = DATA.label.but(wrap=False)


def add(study: Draft, text: TextSetup, parts: list[ScoredLines], writing: Writing | None) -> None:
    leads: list[str | Ref] = [f"→ {lead}" for lead in study.leads]
    purpose = "type a prompt, rewind the training, and see what the network writes."
    sheet, top = frame.add_sheet(study, purpose, _description(study, text), len(leads))
    left = Stack.on_new_columns(sheet, frame.MARGIN, _LEFT, top)
    middle = Stack.on_new_columns(sheet, _GAP, _MIDDLE, top)
    right = Stack.on_new_columns(sheet, _GAP, maps.columns(text, writing), top)
    curve = curves.add(study, text, study.data.held_out) if study.data.held_out else None
    status, run = Status(study), study.run
    status.ledger.heading("Training")
    status.ledger.place(run.ready, 0)
    cost = status.ledger.line("loss at the shown iteration", run.at(run.losses, study.show))
    cases = list(verdicts.cases(study, status.ledger, text.vocabulary, parts, curve))
    words, is_warning, _ = status.first_that_applies(study.run, cases)
    verdict = RunVerdict(cost, words, is_warning)

    left.heading("Change a yellow cell")
    controls.add_rates(left, study)
    controls.add_seeds(left, study)
    controls.add_rewind(left, study)
    left.take(1)
    _add_scores(left, study, text, parts)
    if writing:
        prompt.add(middle, study, text, writing)
        maps.add(right, study, text, writing)
    for chart in study.featured:
        right.chart(chart)
    chart = _loss_chart(study, text, curve, cost)
    (right if right.row < left.row else left).chart(chart)
    _add_examples(left, study, parts[-1])
    frame.finish(study, frame.band_over(left), status.lines([verdict]), leads, chart)


def _description(study: Draft, text: TextSetup) -> str:
    network, noun = study.network, text.vocabulary.noun
    start = "It is pretrained. " if study.spec.pretraining else ""
    return (
        f"A network of {network.parameters.size:,} parameters predicts each next {noun} from those "
        f"before it. {start}New here? The Start sheet says what to try."
    )


def _add_scores(stack: Stack, study: Draft, text: TextSetup, parts: list[ScoredLines]) -> None:
    names, rest, noun = study.book.names, stack.width - len(parts), text.vocabulary.noun
    stack.heading("Scores at that iteration")
    titles = [f"{sentence(each.part.title)} ({each.rows.size:,})" for each in parts]
    stack.line((rest, "Lines", _HEAD.but(align="left")), *((1, title, _HEAD) for title in titles))
    right = "Answers right" if text.vocabulary.answer_length else f"{noun.title()}s right"

    def add_line(label: str, values: list[Expr], number: str, bold: bool) -> list[Ref]:
        refs = [stack.shown(label.lower(), value) for value in values]
        style = ERROR.cell.but(number=number, bold=bold)
        stack.line((rest, label, _LABEL.but(indent=int(not bold))), *((1, r, style) for r in refs))
        return refs

    losses = [each.loss for each in parts], [each.baseline_loss for each in parts]
    scores = [each.score for each in parts], [each.baseline_score for each in parts]
    for key, label, number, (own, guesses) in [
        ("loss", f"Loss a {noun}", decimals(3), losses),
        ("score", right, "0.0%", scores),
    ]:
        refs = add_line(label, own, number, True)
        names |= zip((f"training_{key}", f"validation_{key}"), refs, strict=False)
        names[f"baseline_{key}"] = add_line("by one guess", guesses, number, False)[-1]
    stack.take(1)


def _add_examples(stack: Stack, study: Draft, scored: ScoredLines) -> None:
    if not scored.answers or not scored.are_right:
        return
    listed = scored.rows.shortened(min(scored.rows.size, _MOST_EXAMPLES))
    stack.heading(f"The first {scored.part.title} lines")
    stack.line((3, "Line", _HEAD.but(align="left")), (1, "Its answer", _HEAD))
    rows = stack.take(listed.size) + listed
    marked = joined(scored.answers, where(scored.are_right > 0, " ✓", " ✗"))
    answer = WORDS.but(fill=FORWARD.light, align="right")
    for value, style, column, width in (scored.lines, WORDS, 0, 3), (marked, answer, 3, 1):
        ref = stack.shown("example", value.at(scored.rows, listed), is_text=True)
        stack.sheet.place(
            study.model.allow_blanks(ref), rows, stack.left + column, style, (1, width)
        )


def _loss_chart(
    study: Draft, text: TextSetup, curve: curves.HeldOutCurve | None, cost: Ref
) -> Chart:
    run, held_out = study.run, study.data.held_out
    name = "Batch" if run.batch.row_numbers else "Training"
    series = [Series(name, run.numbers, run.losses, BLUE, 1 if run.batch.row_numbers else 2)]
    if curve and held_out:
        name = "Held-out" + f" (first {curve.lines})" * (curve.lines < held_out.rows.size)
        series.append(Series(name, curve.iterations, curve.losses, ORANGE, 2, "sysDash"))
    series.append(Series("Shown", study.show, cost, INK, 0, marker="circle", in_legend=False))
    return by_iteration(run, "The loss; ● is the shown iteration", ChartAxis("Loss", low=0), series)
