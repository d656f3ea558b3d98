"""Fixed numbers that formulas use, such as Adam's β₁. Each has one cell, which runs share."""

from xlnet.calc import Model, Ref


class Constants(dict[str, Ref]):
    """By their defined names."""

    def __init__(self, model: Model) -> None:
        self.model = model

    def named(self, name: str, symbol: str, value: float) -> Ref:
        if name not in self:
            self[name] = self.model.known_as(
                self.model.define(name.replace("_", " "), value), symbol
            )
        return self[name]
