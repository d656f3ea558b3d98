"""A GIF of the fit beside the loss curve, iteration by iteration."""

from dataclasses import dataclass
from io import BytesIO
from os import PathLike
from pathlib import Path

import numpy as np
from PIL import Image

from xlnet import builder
from xlnet.calc import Array
from xlnet.calc.stacking import Solution
from xlnet.errors import InputError
from xlnet.outputs.drawing import WHITE, Box, Layer, Mark, Plot, Scale, lay, write
from xlnet.outputs.fits import Painter, fit_painter, shades, thinned
from xlnet.outputs.lettering import legible
from xlnet.outputs.text_fit import text_painter
from xlnet.problem import resolve
from xlnet.reopened.trained import Trained, from_workbook
from xlnet.seals import BLANK_SEAL, check_output, write_sealed
from xlnet.shrinking import composed
from xlnet.views.look import BLUE, DATA, INK, LINE_COLOURS, ORANGE, tint

_SIZE = (1200, 600)
_FIT, _LOSS = Box(110, 100, 480, 430), Box(720, 100, 450, 430)
_FRAMES = 60
_FIRST_MS, _EACH_MS, _LAST_MS = 900, 110, 2500
_SHORTEST_MS = 3000  # for a training of very few iterations
_BY_CHANGE = 0.7  # the share of the frames that go where the fit moves; the rest go evenly
_PROBES, _CANDIDATES = 48, 200
_BLOWN_UP = 1e100
_STEPS_TO_WHITE = 10


@dataclass(frozen=True)
class Animation:
    path: Path
    iterations: tuple[int, ...]  # one for each frame
    notes: tuple[str, ...]


def animate(
    source: str | PathLike[str], output: str | PathLike[str] | None = None, *, force: bool = False
) -> Animation:
    """Write a GIF of the training in a lesson, a spec file, or a workbook as it is now.

    By default it goes beside a workbook, or else to output/NAME.gif. Bad input raises InputError,
    and then nothing is written.
    """
    trained, path = _load(source, None if output is None else Path(output), force)
    losses, notes = trained.named("loss_history"), []
    if (is_blown := ~(losses < _BLOWN_UP)).any():
        losses = losses[: is_blown.argmax()]
        notes.append(
            f"The training diverges at iteration {len(losses):,}. Lower the learning rate."
        )
        if len(losses) < 2:
            raise InputError(f"There is nothing to animate. {notes[0]}")
    with np.errstate(all="ignore"):
        iterations = frame_iterations(trained, len(losses) - 1)
        first, *others = _frames(trained, losses, iterations)
    each = max(_EACH_MS, min(_SHORTEST_MS // len(iterations), _FIRST_MS))
    durations = [_FIRST_MS, *[each] * (len(others) - 1), _LAST_MS]
    buffer = BytesIO()
    first.save(buffer, "GIF", append_images=others, duration=durations, loop=0, comment=BLANK_SEAL)
    write_sealed(path, buffer.getvalue())
    return Animation(path, tuple(iterations), tuple(notes))


def frame_iterations(trained: Trained, last: int) -> list[int]:
    """Close together where the predictions move fast."""
    if last < _FRAMES:
        return list(range(last + 1))
    if trained.codebook.vocabulary:
        return [round(k * last / (_FRAMES - 1)) for k in range(_FRAMES)]
    spaced = np.r_[np.linspace(0, last, _CANDIDATES), np.geomspace(1, last, _CANDIDATES // 2)]
    candidates = np.unique(spaced.round())
    probes = thinned(trained.parts[0], _PROBES)
    outputs = trained.predictor(probes.inputs, len(candidates))(candidates)
    sight = Scale.around("", probes.targets, 0.5)  # what moves out of sight needs no frames
    moves = np.abs(np.diff(sight.share(outputs).clip(0, 1), axis=0)).mean(axis=(1, 2))
    # However large a leap is, an iteration can only have one frame.
    moves = np.minimum(moves, np.diff(candidates) * moves.sum() / _FRAMES / 2)
    moved = np.r_[0, moves.cumsum()] / (moves.sum() or 1)
    way = _BY_CHANGE * moved + (1 - _BY_CHANGE) * candidates / last
    chosen = np.interp(np.linspace(0, way[-1], _FRAMES), way, candidates)
    return sorted({round(each) for each in chosen.tolist()})


def _load(source: str | PathLike[str], output: Path | None, force: bool) -> tuple[Trained, Path]:
    if (file := Path(source)).suffix.lower().startswith((".xl", ".ods")):
        trained, path = from_workbook(file), output or file.with_suffix(".gif")
        if not trained.has_training:
            raise InputError(f"{file.name} trains nothing. Build it with --data and --iterations.")
        check_output(path, [".gif"], force, [file])
        return trained, path
    problem = resolve(source, {})
    path = output or builder.OUTPUT_FOLDER / f"{problem.name}.gif"
    check_output(path, [".gif"], force, problem.sources)
    study = composed(problem)
    values = Solution(study.model.equations, builder.trained(study))
    return Trained(study.spec, study.claims, study.book.names, values, study.dataset.codebook), path


def _frames(trained: Trained, losses: Array, iterations: list[int]) -> list[Image.Image]:
    page = Image.new("RGB", _SIZE, f"#{WHITE}")
    title = legible(trained.spec.title, "A network learns")
    if trained.spec.runs:
        title += f" ({legible(trained.spec.runs[0].name, 'first run')})"
    write(page, (24, 26), title, "lm", _LOSS.left - 44, 28)
    if trained.codebook.vocabulary:
        fit = text_painter(trained, page, _FIT, iterations)
    else:
        fit = fit_painter(trained, page, _FIT)
    painters = fit, _loss_painter(trained, losses, page, _LOSS)
    palette, frames = _palette(), []
    for iteration in iterations:
        frame = page.copy()
        for paint in painters:
            paint(frame, iteration)
        frames.append(frame.quantize(palette=palette, dither=Image.Dither.NONE))
    return frames


def _loss_painter(trained: Trained, losses: Array, page: Image.Image, box: Box) -> Painter:
    """The curves are pale at first, and take their colour as far as the training has come."""
    last = len(losses) - 1
    curves = {"training": (np.arange(last + 1), losses, BLUE)}
    if held_out := trained.held_out_losses(last):
        checkpoints, measured = held_out
        reached = measured < _BLOWN_UP
        curves["held out"] = checkpoints[reached], measured[reached], ORANGE
    every = np.concatenate([values for _, values, _ in curves.values()])
    plot = Plot(box, Scale("Iteration", 0, last, is_whole=True), _loss_scale(trained, every))
    plot.add_axes(page)
    box.add_legend(page, [(name, Mark("line", colour)) for name, (*_, colour) in curves.items()])
    pale, full, dot = Layer(box.size), Layer(box.size), Layer((20, 20))
    for x, y, colour in curves.values():
        pale.line(*plot.pixels(x, y), tint(tint(colour)), 3)
        full.line(*plot.pixels(x, y), colour, 3)
    dot.marks([10], [10], Mark("circle", INK), 7)
    lay(page, pale.smoothed(), box.corner)
    passed, marker = full.smoothed(), dot.smoothed()

    def paint(frame: Image.Image, iteration: int) -> None:
        x, y = (round(float(each)) for each in plot.pixels(iteration, losses[iteration]))
        lay(frame, passed.crop((0, 0, x, box.height)), box.corner)
        lay(frame, marker, (box.left + x - 10, box.top + min(y, box.height) - 10))
        write(frame, (box.left, 26), f"Iteration {iteration:,} of {last:,}", "lm", size=24)
        loss = f"loss {losses[iteration]:#.3g}".rstrip(".")
        write(frame, (box.left + box.width - 140, 26), loss, "lm", size=24, colour=DATA.dark)

    return paint


def _loss_scale(trained: Trained, losses: Array) -> Scale:
    """Logarithmic also where a training blows up, which would flatten all that came before."""
    high = float(losses.max()) or 1.0
    if trained.spec.workbook.loss_axis == "logarithmic" or high > 1000 * losses[0] > 0:
        low = min(float(losses[losses > 0].min(initial=high)), high / 20)
        return Scale("Loss (logarithmic)", low / 1.5, high * 1.5, is_logarithmic=True)
    return Scale("Loss", 0, high * 1.05)


def _palette() -> Image.Image:
    """One for all frames, so that a frame need only store what differs from the one before."""
    strong = np.array([list(bytes.fromhex(each)) for each in (*LINE_COLOURS, DATA.dark)])
    strengths = np.linspace(0, 1, _STEPS_TO_WHITE + 1)[1:, np.newaxis, np.newaxis]
    ramps = (255 + (strong - 255) * strengths).round().astype(np.uint8).tobytes()
    flat = bytes.fromhex("".join([*shades(), *map(tint, LINE_COLOURS), DATA.mid]))
    colours = [(flat + ramps)[k : k + 3] for k in range(0, len(flat + ramps), 3)]
    palette = Image.new("P", (1, 1))
    palette.putpalette(b"".join(dict.fromkeys(colours)))
    return palette
