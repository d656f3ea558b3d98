"""From an ONNX graph to layers, parameters and scaling. What can't be had exactly is refused."""

import json
from contextlib import suppress
from dataclasses import replace
from inspect import signature
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import onnx

from xlnet.data import Codebook
from xlnet.errors import InputError
from xlnet.interchange import constants, folding, operators
from xlnet.interchange.folding import Partial, Unsupported
from xlnet.interchange.model import TrainedNet
from xlnet.interchange.onnx_file import OnnxFile

MAX_NODES = 2_000
OLDEST_OPSET = 7  # before it, broadcasting had other rules
_DOMAINS = {"", "ai.onnx", "ai.onnx.ml"}
_FLOATS = {onnx.TensorProto.FLOAT, onnx.TensorProto.DOUBLE}
_INTEGERS = {onnx.TensorProto.UINT8, onnx.TensorProto.INT32, onnx.TensorProto.INT64}
# Beside the probabilities, a classifier may name the likeliest class.
_LABELLING = {"ArgMax", "ArrayFeatureExtractor", "Binarizer", "Cast", "Identity", "Reshape"}
_KEEP_VALUES = {"Identity", "Reshape", "Flatten", "Squeeze", "Unsqueeze", "Cast", "ZipMap"}
_ADVICE = (
    "xlnet reads chains of dense, convolution, pooling, activation, softmax, reshaping, scaling, "
    "batch normalisation and dropout nodes, and approximates nothing."
)


def read_onnx(path: Path) -> TrainedNet:
    return _Reader(OnnxFile(path)).model()


class _Reader:
    def __init__(self, file: OnnxFile) -> None:
        self.file, self.name, self.graph = file, file.path.name, file.model.graph
        self.opset = max(
            (each.version for each in file.model.opset_import if each.domain in ("", "ai.onnx")),
            default=OLDEST_OPSET,
        )
        self.tensors: dict[str, Any] = {"": None}

    def model(self) -> TrainedNet:
        nodes = list(self.graph.node)
        if len(nodes) > MAX_NODES:
            raise InputError(f"{self.name} is too large: {len(nodes):,} nodes, of {MAX_NODES:,}.")
        output = self._output()
        needed = _behind(output, nodes)
        for k, node in enumerate(nodes):
            known = {*operators.OPERATORS, *constants.OPERATORS} if k in needed else _LABELLING
            if node.domain not in _DOMAINS or node.op_type not in {*known, "Constant"}:
                raise self._refusal(node, "is an operator that xlnet doesn't read there")
        if self.opset < OLDEST_OPSET:
            raise InputError(
                f"{self.name} has ONNX's operator set {self.opset}. Convert it to {OLDEST_OPSET} "
                "or later with onnx.version_converter."
            )
        self.tensors |= {each.name: self.file.array(each) for each in self.graph.initializer}
        self._start(nodes)
        with np.errstate(all="ignore"):
            for k in sorted(needed):
                self._apply(nodes[k])
            model = self._finish(output, nodes[max(needed)] if needed else None)
        arrays = [*model.parameters.values(), *model.inputs[1:], *model.targets[1:]]
        if not all(np.isfinite(each).all() for each in arrays):
            raise InputError(f"Some weights of {self.name} are not numbers. Its training diverged.")
        return self._with_names(model, nodes)

    def _output(self) -> str:
        """The one that holds numbers, and not labels."""
        outputs = self.graph.output
        numeric = [
            each.name
            for each in outputs
            if each.type.HasField("sequence_type") or each.type.tensor_type.elem_type in _FLOATS
        ]
        if len(numeric) > 1:
            raise InputError(
                f"{self.name} has the outputs {', '.join(numeric)}. Export it with only one."
            )
        return str(numeric[0] if numeric else outputs[0].name)

    def _start(self, nodes: list[onnx.NodeProto]) -> None:
        inputs = [each for each in self.graph.input if each.name not in self.tensors]
        if len(inputs) != 1:
            names = [each.name for each in inputs]
            reader = next((n for n in nodes if set(n.input) & set(names[1:])), None)
            if reader:
                raise self._refusal(reader, f"reads a second input (there are {', '.join(names)})")
            raise InputError(f"{self.name} has {len(inputs)} inputs. Export it with exactly one.")
        name, kind = inputs[0].name, inputs[0].type.tensor_type
        dims = [dim.dim_value for dim in kind.shape.dim]
        if dims[1:] and dims[0] < 1:
            dims[0] = 1
        try:
            if kind.elem_type not in _FLOATS | _INTEGERS:
                raise Unsupported("holds neither float32, float64 nor whole numbers")
            if not dims or min(dims) < 1:
                raise Unsupported("has no fixed size; only its first axis, the batch, may vary")
            batch = dims[0] if dims[1:] else 1
            self.tensors[name] = folding.start(tuple(dims), batch, kind.elem_type in _INTEGERS)
        except Unsupported as reason:
            raise InputError(f"The input '{name}' of {self.name} {reason}.") from None

    def _apply(self, node: onnx.NodeProto) -> None:
        try:
            inputs = [self.tensors[name] for name in node.input]
            attributes = {each.name: self._attribute(each) for each in node.attribute}
            live = [each for each in inputs if isinstance(each, Partial | operators.Missing)]
            function = (operators if live else constants).OPERATORS.get(node.op_type)
            if function is None:
                raise Unsupported(f"is not read where it works on {'data' if live else 'weights'}")
            for each in live:
                self._check_order(node, each)
            takes = signature(function).parameters
            if "opset" in takes:
                attributes["opset"] = self.opset
            self.tensors[node.output[0]] = function(*inputs, **attributes)
        except Unsupported as reason:
            raise self._refusal(node, str(reason)) from None
        except (TypeError, ValueError, AttributeError, LookupError, ArithmeticError):
            # NumPy or the function's signature has found that the parts don't fit.
            raise self._refusal(node, "has inputs or attributes that xlnet can't use") from None

    def _check_order(self, node: onnx.NodeProto, x: Partial | operators.Missing) -> None:
        if not isinstance(x, Partial):
            return
        if x.is_integer and node.op_type not in operators.ON_INTEGERS:
            raise Unsupported("calculates in whole numbers")
        if (x.gives_logarithms or x.is_last) and node.op_type not in _KEEP_VALUES:
            raise Unsupported("goes on after the probabilities")

    def _attribute(self, attribute: onnx.AttributeProto) -> Any:
        value = onnx.helper.get_attribute_value(attribute)
        if isinstance(value, onnx.TensorProto):
            return self.file.array(value)
        return value.decode(errors="replace") if isinstance(value, bytes) else value

    def _finish(self, output: str, last: onnx.NodeProto | None) -> TrainedNet:
        result = self.tensors.get(output)
        if last is None or not isinstance(result, Partial):
            raise InputError(f"The output '{output}' of {self.name} is not worked out by layers.")
        try:
            return result.finished()
        except Unsupported as reason:
            raise self._refusal(last, str(reason)) from None

    def _with_names(self, model: TrainedNet, nodes: list[onnx.NodeProto]) -> TrainedNet:
        """From xlnet's own export, or the classes from scikit-learn's."""
        found: dict[str, list[Any]] = {}
        for entry in self.file.model.metadata_props:
            with suppress(ValueError, TypeError, RecursionError):
                found[entry.key] = list(json.loads(entry.value))
        for node in nodes:
            if node.op_type == "ArrayFeatureExtractor" and node.input:
                found["classes"] = np.ravel(self.tensors.get(node.input[0], [])).tolist()
            elif node.op_type == "ZipMap" and node.attribute:
                found["classes"] = self._attribute(node.attribute[0])

        def names(key: str, count: int) -> tuple[str, ...]:
            given = found.get(key, [])
            texts = (n.decode(errors="replace") if isinstance(n, bytes) else str(n) for n in given)
            return tuple(texts) if len(given) == count else ()

        outputs = model.net.output.size
        has_one_class = outputs == 1 or model.net.output.activation != "sigmoid"
        return replace(
            model,
            input_names=names("input_names", len(model.inputs.centre)),
            target_names=names("target_names", outputs),
            classes=names("classes", max(outputs, 2)) if has_one_class else (),
            codebook=self._codebook(model),
        )

    def _codebook(self, model: TrainedNet) -> Codebook | None:
        entries = {entry.key: entry.value for entry in self.file.model.metadata_props}
        with suppress(KeyError, msgspec.DecodeError):
            found = msgspec.json.decode(entries["xlnet_codebook"], type=Codebook)
            counts = len(found.input_names), len(found.target_names)
            if counts == (len(model.inputs.centre), model.net.output.size):
                return found
        return None

    def _refusal(self, node: onnx.NodeProto, reason: str) -> InputError:
        name = node.name or next(iter(node.output), "")
        return InputError(f"The node '{name}' ({node.op_type}) of {self.name} {reason}. {_ADVICE}")


def _behind(tensor: str, nodes: list[onnx.NodeProto]) -> set[int]:
    """The positions of the nodes that it is worked out from."""
    wanted, found = {tensor}, set()
    for k in reversed(range(len(nodes))):
        if wanted.intersection(nodes[k].output):
            found.add(k)
            wanted.update(name for name in nodes[k].input if name)
    return found
