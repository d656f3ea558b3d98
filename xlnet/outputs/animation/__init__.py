"""A GIF of the fit beside the loss curve, iteration by iteration."""

from xlnet.outputs.animation.film import Animation, animate

__all__ = ["Animation", "animate"]
