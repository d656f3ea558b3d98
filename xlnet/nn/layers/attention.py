"""Each step asks (query) what each step offers (key), and takes a weighted mean of their values."""

from xlnet.calc import Const, Expr, Ref
from xlnet.calc.functions import masked, sqrt, total
from xlnet.nn.recording import Recorder, shape
from xlnet.spec.layers import Attention

TITLE = "attention"


def forward(layer: Recorder, spec: Attention, x: Ref) -> Ref:
    x = layer.read(x, "steps", "features")
    steps, features = x.axes
    if features.size % spec.heads:
        layer.refuse(
            f"can't split its input of the shape {shape(x.axes)} into the shape ({steps.size}, "
            f"{spec.heads} heads, equal parts). Choose heads that divide {features.size}"
        )
    heads = layer.axis("head", spec.heads)
    own = layer.axis("head feature", features.size // spec.heads, short="feature")
    seen = layer.twin("key step", steps, short="step")
    results = layer.axis("feature", features.size)
    is_causal = layer.is_text if spec.causal is None else spec.causal

    def projection(kind: str, key: str, letter: str) -> Ref:
        weight = layer.weight(key, f"W{letter}", [heads, own], [features])
        return layer.step(kind, letter, key, total(x * weight, features), (steps, heads, own))

    queries = projection("queries", "query", "q")
    keys = projection("keys", "key", "k").at(steps, seen)
    values = projection("values", "value", "v").at(steps, seen)

    score: Expr = total(queries * keys, own) / sqrt(Const(float(own.size)))
    score = masked(steps - seen, score) if is_causal else score
    scores = layer.step("scores", "s", "score", score, (heads, steps, seen))
    attention = layer.softmax("attention", "α", "attention", scores, steps if is_causal else None)
    mixture = total(attention * values, seen)
    mixed = layer.step("mixed", "u", "mixture of the values", mixture, (steps, heads, own))

    output = layer.weight("output", "Wo", [results], [heads, own])
    return layer.step("projected", "o", "output of the heads", total(mixed * output, heads, own))
