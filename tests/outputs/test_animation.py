import numpy as np
import pytest
from PIL import Image, ImageSequence

import xlnet
from tests import tampering
from tests.specs import XOR, random_spec, write_spec
from tests.workbooks import build_spec, recalculated
from xlnet.outputs.animation import lettering
from xlnet.outputs.animation.gif import frame_iterations
from xlnet.reopened.trained import from_workbook


def frames(animation):
    with Image.open(animation.path) as gif:
        return [np.asarray(frame.convert("RGB"), int) for frame in ImageSequence.Iterator(gif)]


def test_the_pictures_come_from_the_workbooks_own_predictions(small, tmp_path):
    path = tampering.retyped(small, tmp_path / "edited.xlsx", learning_rate=0.2, show_iteration=4)
    trained = from_workbook(path)
    rows = trained.parts[0]
    outputs = trained.predictor(rows.inputs, 2)(np.array([4, 12]))
    shown = recalculated(path)("predictions") * rows.targets.std() + rows.targets.mean()
    np.testing.assert_allclose(outputs[0], shown, rtol=1e-9)
    assert not np.allclose(outputs[1], shown)


def test_the_held_out_curve_is_the_workbooks_validation_loss(small, tmp_path):
    iterations, losses = from_workbook(small).held_out_losses(12)
    rewound = recalculated(tampering.retyped(small, tmp_path / "edited.xlsx", show_iteration=4))
    assert iterations.tolist() == list(range(13))
    assert losses[4] == pytest.approx(rewound("validation_loss").item())


def test_the_region_ends_in_the_colours_of_the_classes(tmp_path):
    animation = xlnet.animate("xor", tmp_path / "xor.gif")
    pictures = frames(animation)
    assert len(pictures) == len(animation.iterations)
    assert (animation.iterations[0], animation.iterations[-1]) == (0, 100)
    assert animation.path.stat().st_size < 600_000
    corners = pictures[-1][np.ix_([115, 515], [125, 575])]
    assert (corners[..., 2] > corners[..., 0] + 40).tolist() == [[True, False], [False, True]]


def test_frames_are_denser_where_the_fit_moves(tmp_path):
    spec = {"data": {"inputs": [[0], [1]], "targets": [[1], [3]]}, "network": {"hidden": []}}
    trained = from_workbook(build_spec(tmp_path, spec, iterations=1000))
    gaps = np.diff(frame_iterations(trained, 1000))
    assert gaps[:5].max() <= 2
    assert gaps[-5:].min() > 30


@pytest.mark.parametrize("seed", range(6))
def test_a_spec_and_its_workbook_give_the_same_file(tmp_path, seed):
    book = build_spec(tmp_path, random_spec(seed))
    of_spec = xlnet.animate(book.with_suffix(".toml"), tmp_path / "spec.gif")
    assert len(frames(of_spec)) == len(of_spec.iterations)
    assert xlnet.animate(book).path.read_bytes() == of_spec.path.read_bytes()


def test_a_diverged_training_is_shown_as_far_as_it_goes(small, tmp_path):
    animation = xlnet.animate(tampering.retyped(small, tmp_path / "e.xlsx", learning_rate=1e12))
    assert 0 < animation.iterations[-1] < 12
    assert f"diverges at iteration {animation.iterations[-1] + 1}" in animation.notes[0]


def test_a_saturated_network_is_not_taken_for_a_changed_formula(tmp_path):
    book = xlnet.build("regressor", tmp_path / "r.xlsx", iterations=20).path
    animation = xlnet.animate(tampering.retyped(book, tmp_path / "e.xlsx", learning_rate=3))
    assert animation.iterations[-1] == 20


def last_frame(tmp_path, name):
    data = XOR | {"input_names": [name, "b"]}
    spec = write_spec(tmp_path / "s.toml", data=data, training={"iterations": 1})
    return frames(xlnet.animate(spec, tmp_path / "s.gif", force=True))[-1]


@pytest.mark.filterwarnings("error")  # Matplotlib warns of each letter that it lacks
def test_names_in_any_script(tmp_path, monkeypatch):
    """Both fonts come with Matplotlib. Only the first has の, and only the second has Arabic."""
    monkeypatch.setattr(lettering, "FAMILIES", ("STIXGeneral", "DejaVu Sans"))
    stand_in = last_frame(tmp_path, "input 1")
    assert (last_frame(tmp_path, "の\n" + "طول" * 40) != stand_in).any()
    assert (last_frame(tmp_path, "身長") == stand_in).all()


def test_dollars_are_no_mathematics(tmp_path):
    assert (last_frame(tmp_path, r"$\mathregular{a}$ $x^$") != last_frame(tmp_path, "a x")).any()


def test_the_filters_and_the_answers_of_an_image_network_change(tmp_path):
    first, *_, last = frames(xlnet.animate("convolution", tmp_path / "c.gif"))
    filters, answers = np.s_[110:190, :600], np.s_[240:, :600]
    assert (first[filters] != last[filters]).any()
    reds = [(each[answers][..., 0] > each[answers][..., 2] + 80).any() for each in (first, last)]
    assert reds == [True, False]
