"""A module for each kind of layer, with its textbook forward and backward pass."""
