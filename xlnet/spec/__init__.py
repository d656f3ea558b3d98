"""The lesson: typed, frozen, validated."""

from xlnet.spec.schema import Data, NetworkSpec, Spec, Training

__all__ = ["Data", "NetworkSpec", "Spec", "Training"]
