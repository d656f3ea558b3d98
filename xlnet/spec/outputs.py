"""What each kind of output can give, and so what its targets may be."""

from math import inf

PROBABILITIES = ("sigmoid", "softmax")
RANGES: dict[str, tuple[float, float, str]] = {
    "linear": (-inf, inf, "a number"),
    "relu": (0, inf, "a number that is 0 or more"),
    "tanh": (-1, 1, "a number from −1 to 1"),
    **dict.fromkeys((*PROBABILITIES, "step"), (0, 1, "a number from 0 to 1")),
}
