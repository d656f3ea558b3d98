"""Start values drawn from a seed by formulas. RAND would draw again on every edit."""

from typing import NamedTuple

from xlnet.calc import Axis, Const, Expr, Model, Ref
from xlnet.calc.functions import mod, sqrt, where
from xlnet.nn.activations import ACTIVATIONS
from xlnet.nn.network import Layer, Network
from xlnet.nn.switches import Switches

# Park and Miller's generator. Its products stay below 2^53, so every application is exact.
MULTIPLIER, MODULUS = 16_807, 2_147_483_647
WARM_UP = 4  # a small seed's first draws are close to 0


class Draws(NamedTuple):
    chain: Ref  # WARM_UP whole numbers, and then one for each parameter
    uniform: Ref  # by parameter, between −1 and 1


def random_chain(model: Model, draws: Axis, start: Expr) -> Ref:
    """Whole numbers below MODULUS, from a `start` above 0."""
    chain = model.declare("random whole number", draws)
    model.recur(chain, draws, start, mod(MULTIPLIER * chain, MODULUS))
    return chain


def draw(model: Model, network: Network, seed: Ref) -> Draws:
    draws = Axis("draw", WARM_UP + network.parameters.size)
    chain = random_chain(model, draws, seed + 1)
    own = chain.at(draws, WARM_UP + network.parameters)
    return Draws(chain, model.define("random number between −1 and 1", 2 * own / MODULUS - 1))


def drawn_start(
    model: Model,
    network: Network,
    draws: Draws,
    reach: float | None,
    switches: Switches | None = None,
) -> Ref:
    """Weights uniform within ±`reach`, by default scaled to each layer's size; biases 0."""
    start = model.declare("drawn start value", network.parameters)
    for layer in network.layers:
        bound = _usual_reach(layer, switches) if reach is None else Const(reach)
        weights: Expr = layer.weights(draws.uniform) * bound
        if switches:
            weights = switches.start_weights(layer, weights)
        model.assign(layer.weights(start), weights)
        model.assign(layer.biases(start), 0)
    return start


def _usual_reach(layer: Layer, switches: Switches | None) -> Expr:
    """He's rule for rectifiers, and Glorot's for the rest."""
    if switches:
        active_inputs, neurons = switches.sizes(layer)
        counted = neurons if layer.is_output else where(switches.rectifies(layer), 0, neurons)
        return sqrt(6 / (active_inputs + counted))
    inputs = Const(float(layer.inputs.size))
    rectifies = layer.activation in ACTIVATIONS and ACTIVATIONS[layer.activation].rectifies
    return sqrt(6 / (inputs if rectifies else inputs + layer.neurons.size))
