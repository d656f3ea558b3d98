"""The forward pass, the backward pass and the gradient of a whole network."""

from collections.abc import Mapping

from xlnet.reference import chain, objective
from xlnet.reference.arrays import Array, Named
from xlnet.reference.net import Net
from xlnet.reference.objective import Steps

Given = Mapping[str, Array]
Found = dict[tuple[str, str], Array]


def forward(net: Net, parameters: Given, inputs: Array, masks: Given | None = None) -> Found:
    """The value of every step."""
    return _by_layer(chain.forward(net.chain, _with_masks(parameters, masks), inputs))


def predict(net: Net, parameters: Given, inputs: Array) -> Array:
    """The outputs, with dropout off."""
    return forward(net, parameters, inputs)[str(len(net.layers) - 1), "activation"]


def backward(
    net: Net,
    parameters: Given,
    inputs: Array,
    values: Steps,
    targets: Array,
    masks: Given | None = None,
) -> Found:
    """The derivative of one observation's loss by every step, whatever the reduction."""
    p, v = _with_masks(parameters, masks), _dotted(values)
    of_last = objective.output_derivatives(net, chain.within(len(net.layers) - 1, v), targets)
    return _by_layer(chain.backward(net.chain, p, inputs, v, of_last))


def gradient(
    net: Net,
    parameters: Given,
    inputs: Array,
    values: Steps,
    targets: Array,
    derivatives: Steps,
    *,
    with_penalty: bool = True,
) -> Named:
    """∂(cost + penalty)/∂parameter, also for biases that are fixed."""
    found = chain.gradient(
        net.chain, dict(parameters), inputs, _dotted(values), _dotted(derivatives)
    )
    divisor, l1, l2 = objective.divisor(net, targets), net.training.l1, net.training.l2
    for name, shape in net.shapes.items():
        found[name] = found[name] / divisor.reshape(divisor.shape + (1,) * len(shape))
        if with_penalty and (l1 or l2) and net.is_penalised(name):
            found[name] = found[name] + objective.penalty_slope(parameters[name], l1, l2)
    return found


def _with_masks(parameters: Given, masks: Given | None) -> Named:
    return {**parameters, **{f"{layer}.mask": mask for layer, mask in (masks or {}).items()}}


def _dotted(steps: Steps) -> Named:
    return {f"{layer}.{step}": each for (layer, step), each in steps.items()}


def _by_layer(named: Named) -> Found:
    return {name.rpartition(".")[::2]: each for name, each in named.items()}
