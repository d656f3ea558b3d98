"""ONNX files for the tests, and onnxruntime as the judge of what they compute."""

import numpy as np
from numpy.testing import assert_allclose

from tests.conftest import required

onnx, runtime = required("onnx"), required("onnxruntime")
runtime.set_default_logger_severity(4)


def run(file, inputs):
    """The last output: classifiers have their labels first."""
    options = runtime.SessionOptions()
    options.intra_op_num_threads = 1
    session = runtime.InferenceSession(file if isinstance(file, bytes) else str(file), options)
    found = session.run(None, {session.get_inputs()[0].name: inputs})[-1]
    return np.array([list(row.values()) for row in found]) if isinstance(found, list) else found


def assert_close(ours, theirs, message=""):
    """To float32's precision, for the size of the largest output."""
    tolerance = 1e-5 * max(np.abs(theirs).max(), 0.1)
    assert_allclose(np.ravel(ours), np.ravel(theirs), 0, tolerance, err_msg=str(message))


def chain(path, dims, *steps, opset=17):
    """Writes nodes that each read the one before. A step is (operator, *constants, attributes)."""
    helper, nodes, constants, x = onnx.helper, [], [], "x"
    for k, (operator, *more) in enumerate(steps):
        attributes = more.pop() if more and isinstance(more[-1], dict) else {}
        arrays = [np.asarray(each) for each in more]
        own = [
            onnx.numpy_helper.from_array(a.astype("f") if a.dtype == float else a, f"c{k}_{n}")
            for n, a in enumerate(arrays)
        ]
        inputs, x = [x, *(each.name for each in own)], f"y{k}"
        nodes.append(helper.make_node(operator, inputs, [x], f"node{k}", **attributes))
        constants += own
    ends = (
        [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, shape)]
        for name, shape in (("x", dims), (x, None))
    )
    graph = helper.make_graph(nodes, "test", *ends, constants)
    opsets = [helper.make_opsetid("", opset)]
    onnx.save(helper.make_model(graph, opset_imports=opsets, ir_version=8), path)
    return path
