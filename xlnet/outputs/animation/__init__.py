"""A GIF of the fit beside the loss curve, iteration by iteration."""

from xlnet.outputs.animation.gif import Animation, animate

__all__ = ["Animation", "animate"]
