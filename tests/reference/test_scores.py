import numpy as np
from pytest import approx
from sklearn.metrics import accuracy_score, hamming_loss, r2_score

from xlnet.reference.scores import accuracy, r_squared

OUTPUTS = np.random.default_rng(0).random((2, 30, 3))  # of two networks
AMOUNTS = np.random.default_rng(1).random((30, 3)) * [1, 2, 0]  # the last one never varies


def test_r_squared_is_scikit_learns():
    assert r_squared(OUTPUTS, AMOUNTS) == approx([r2_score(AMOUNTS, each) for each in OUTPUTS])


def test_accuracy_is_scikit_learns():
    classes, answers = np.arange(30) % 3, AMOUNTS > 0.5
    expected = [accuracy_score(classes, each.argmax(axis=1)) for each in OUTPUTS]
    assert accuracy(OUTPUTS, np.eye(3)[classes], are_classes=True) == approx(expected)
    expected = [1 - hamming_loss(answers, each > 0.5) for each in OUTPUTS]
    assert accuracy(OUTPUTS, answers * 1.0, are_classes=False) == approx(expected)
