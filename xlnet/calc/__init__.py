"""Expressions over named axes, and their evaluation. Knows no networks and no cells."""

from xlnet.calc.axes import Axis, Index, IndexLike, as_index, size_of
from xlnet.calc.evaluate import Values, evaluate, view
from xlnet.calc.expressions import Call, Const, Expr, Operand, Pick, Position, Reduce, Ref, as_expr
from xlnet.calc.functions import Array
from xlnet.calc.model import Equations, Model, Quantity, Rule
from xlnet.calc.ordering import in_order
from xlnet.calc.solve import solve
from xlnet.calc.symbols import Symbol

__all__ = [
    "Array",
    "Axis",
    "Call",
    "Const",
    "Equations",
    "Expr",
    "Index",
    "IndexLike",
    "Model",
    "Operand",
    "Pick",
    "Position",
    "Quantity",
    "Reduce",
    "Ref",
    "Rule",
    "Symbol",
    "Values",
    "as_expr",
    "as_index",
    "evaluate",
    "in_order",
    "size_of",
    "solve",
    "view",
]
