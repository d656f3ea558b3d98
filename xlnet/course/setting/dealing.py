"""Each student's own numbers, searched for until they make a fair problem."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from xlnet.calc import Array, Values
from xlnet.course.record import OTHER_VERSION, Bug, Paper
from xlnet.course.setting.exercise import Deal
from xlnet.course.setting.givens import from_shares, share_count
from xlnet.course.setting.iteration import Iteration
from xlnet.course.setting.questions import idle_steps
from xlnet.course.stacks import agree, flat, varies, worked_out
from xlnet.errors import InputError
from xlnet.nn.activations import ACTIVATIONS

LEAST_SLOPE = 0.1  # below this a neuron is saturated
LEAST_SHARE = 0.05  # of a softmax
SMALLEST, LARGEST = 2e-4, 100.0  # of an answer; the sheet shows five decimals
APART = 2e-5
_VISIBLE = 2e-3  # how far a bug must move a cell
_CANDIDATES, _ROUNDS, _AT_A_TIME = 12, 400, 200
_REDRAWN = 3  # of the givens, on average, from one candidate to the next


class Dealer:
    def __init__(self, iteration: Iteration, paper: Paper) -> None:
        self.iteration, self.paper = iteration, paper
        self.refs = [block.ref for block in paper.blocks]
        self.answers = [block.ref for block in paper.blocks if block.is_answer]
        self.idle = idle_steps(iteration)
        unit = 10.0**-paper.exercise.decimals if paper.exercise.by_hand else 0
        self.smallest = max(SMALLEST, 3 * unit)
        self.least_move = 1.5 * unit  # or a weight copied unchanged would be within the rounding

    def deal(self, seeds: Sequence[int], bug: Bug | None) -> Iterator[Deal]:
        """Each with a key that the reference agrees with. A `bug` is for all, and shows in all."""
        for first in range(0, len(seeds), _AT_A_TIME):
            randoms = [np.random.default_rng(seed) for seed in seeds[first : first + _AT_A_TIME]]
            stack = from_shares(self.iteration, self._search(randoms, bug))
            numbers = flat(self.refs, stack).tolist()
            for k, own in enumerate(self._bugs(stack, randoms)):
                self.iteration.check({q: array[k, ...] for q, array in stack.items()})
                yield Deal(numbers[k], bug or own)

    def common_bug(self, seed: int) -> Bug | None:
        random = np.random.default_rng(seed)
        return self._bugs(from_shares(self.iteration, self._search([random])), [random])[0]

    def trials(self, seed: int) -> list[list[float]]:
        """Two fair sets, and others until each answer has varied and each net input been below
        0. Otherwise a typed 1 would pass for the slope of a ReLU."""
        random = np.random.default_rng(seed)
        others = random.random((200, share_count(self.iteration)))
        stack = from_shares(self.iteration, np.vstack([self._search([random] * 2), others]))
        answers = flat(self.answers, stack)
        nets = [e.ref for e in self.iteration.cards.entries if e.kind == "net_input"]
        shows = np.hstack([~agree(answers, answers[:1]), *(flat([z], stack) < 0 for z in nets)])
        shows[~np.isfinite(answers).all(axis=1)] = False
        chosen = [0, 1]
        while (gains := (shows & ~shows[chosen].any(axis=0)).sum(axis=1)).any():
            chosen.append(int(gains.argmax()))
        assert varies(answers[chosen]).any()
        return [row.tolist() for row in flat(self.refs, stack)[chosen]]

    def has_settings_of(self, numbers: list[float]) -> bool:
        """Whether the numbers that all students share, such as the learning rate, are these."""
        shares = np.random.default_rng(0).random((10, share_count(self.iteration)))
        own = flat(self.refs, from_shares(self.iteration, shares))
        return bool((agree(own[0], np.array(numbers)) | varies(own)).all())

    def _search(self, randoms: list[np.random.Generator], bug: Bug | None = None) -> Array:
        """Keeps each student's best candidate, and redraws a few of its givens."""
        count = share_count(self.iteration)
        best = np.zeros((len(randoms), count))
        faults = np.full(len(randoms), np.inf)
        for turn in range(_ROUNDS):
            open_ = np.flatnonzero(faults)
            if not len(open_):
                return best
            drawn = np.array([randoms[k].random((2, _CANDIDATES, count)) for k in open_])
            is_redrawn = drawn[:, 0] < (_REDRAWN / count if turn % 50 else 1)
            shares = np.where(is_redrawn, drawn[:, 1], best[open_, None])
            stack = from_shares(self.iteration, shares.reshape(-1, count))
            found = self._faults(stack)
            if bug:
                found += np.maximum(1 - np.nan_to_num(self._effect(bug, stack)) / _VISIBLE, 0)
            found = found.reshape(len(open_), _CANDIDATES)
            is_better = found.min(axis=1) <= faults[open_]
            winners = shares[np.arange(len(open_)), found.argmin(axis=1)]
            best[open_[is_better]] = winners[is_better]
            faults[open_[is_better]] = found.min(axis=1)[is_better]
        advice = ", or raise exercise.decimals" if self.paper.exercise.by_hand else ""
        raise InputError(
            "No fair numbers were found for this network: some answers stay too close to 0 or to "
            f"each other. Choose fewer or smaller layers with layers under [exercise]{advice}."
        )

    def _faults(self, stack: Values) -> Array:
        """0 for a fair problem, and more the further it is from one."""
        answers = np.abs(flat(self.answers, stack))
        shortfalls = [1 - answers / self.smallest, answers / LARGEST - 1]
        distinct = [ref for ref in self.answers if ref.quantity not in self.idle]
        for layer in self.iteration.network.layers:
            find = self.iteration.find
            a = find("activation", layer.number)
            assert a
            if layer.activation == "softmax":
                shortfalls.append(1 - flat([a], stack) / LEAST_SHARE)
                continue
            activation = ACTIVATIONS[layer.activation]
            slope = activation.slope(find("net_input", layer.number) or a, a)
            # Weighted, or a dead neuron would cost less than the small answers of a live one.
            shortfalls.append(10 * (1 - np.abs(worked_out(slope, a, stack)) / LEAST_SLOPE))
            if activation.rectifies:  # a live one passes its input on, with a slope of 1
                passed_on = (a, find("slope", layer.number), find("delta", layer.number))
                distinct = [ref for ref in distinct if ref not in passed_on]
        # Nor may an answer be a weight as it was given, or the update would not show.
        given = flat([self.iteration.parameters], stack)
        ordered = np.sort(flat(distinct, stack), axis=1)
        near_given = np.abs(ordered[:, :, None] - given[:, None, :]).min(axis=2) < APART
        clashes = (np.diff(ordered, axis=1) < APART).sum(axis=1) + near_given.sum(axis=1)
        if self.least_move:
            shortfalls += [1 - move / self.least_move for move in self._moves(stack)]
        total = clashes + np.maximum(np.hstack(shortfalls), 0).sum(axis=1)
        return np.asarray(np.nan_to_num(total, nan=1e9))

    def _moves(self, stack: Values) -> Iterator[Array]:
        """How far the update takes each weight and bias."""
        for entry in self.iteration.cards.entries:
            old = self.iteration.find(entry.kind.removeprefix("new_"), entry.layer)
            if old and entry.kind.startswith("new_"):
                yield np.abs(worked_out(entry.ref - old, entry.ref, stack))

    def _effect(self, bug: Bug, stack: Values) -> Array:
        """How far it moves a cell of its step, at most."""
        block = self.paper.blocks[bug.block]
        wrong = worked_out(block.mistakes[bug.mistake].expr, block.ref, stack)
        return np.asarray(np.abs(wrong - flat([block.ref], stack)).max(axis=1))

    def _bugs(self, stack: Values, randoms: list[np.random.Generator]) -> list[Bug | None]:
        """Each family of mistake is as likely as another, among those that show in the numbers."""
        families: list[dict[str, list[Bug]]] = [defaultdict(list) for _ in randoms]
        for index, block in enumerate(self.paper.blocks):
            for k, mistake in enumerate(block.mistakes if block.role == "suspect" else ()):
                if mistake.family != OTHER_VERSION:
                    for student in np.flatnonzero(self._effect(Bug(index, k), stack) > _VISIBLE):
                        families[student][mistake.family].append(Bug(index, k))
        bugs: list[Bug | None] = []
        for own, random in zip(families, randoms, strict=True):
            family = list(own.values())[random.integers(len(own))] if own else [None]
            bugs.append(family[random.integers(len(family))])
        return bugs
