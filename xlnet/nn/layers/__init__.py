"""A module for each kind of layer, named as the spec names it.

Each has a TITLE, and `forward(layer, spec, x)`, which declares the parameters and writes the
forward equations for one observation as named steps. The backward pass is derived from those.
"""
