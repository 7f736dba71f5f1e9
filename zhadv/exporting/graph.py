"""A small builder of ONNX graphs."""

from pathlib import Path
from typing import Any

import numpy as np

from zhadv.core.errors import import_extra

# ONNX Runtime 1.20, the oldest that a package accepts, reads both. This opset has GELU.
OPSET = 20
IR_VERSION = 10


class Graph:
    """A value in the graph is known by its name. Any other argument becomes a constant.

    Example:
        graph = Graph()
        doubled = graph.node("Mul", graph.input("x", np.float32, "texts", 3), np.float32(2))
        graph.save(Path("double.onnx"), doubled)
    """

    def __init__(self) -> None:
        self._onnx = import_extra("onnx", "export")
        self._inputs: list[Any] = []
        self._constants: list[Any] = []
        self._nodes: list[Any] = []

    def input(self, name: str, dtype: type, *shape: str | int) -> str:
        """A size that is given as a name may differ from call to call."""
        self._inputs.append(self._onnx.helper.make_tensor_value_info(name, self.type(dtype), shape))
        return name

    def type(self, dtype: type) -> int:
        return self._onnx.helper.np_dtype_to_tensor_dtype(np.dtype(dtype))

    def node(self, operator: str, *arguments: Any, **attributes: Any) -> str:
        return self.outputs(1, operator, *arguments, **attributes)[0]

    def outputs(self, count: int, operator: str, *arguments: Any, **attributes: Any) -> list[str]:
        """As `node`, for an operator with `count` results."""
        names = [f"{operator}_{len(self._nodes)}_{index}" for index in range(count)]
        given = [each if isinstance(each, str) else self._constant(each) for each in arguments]
        self._nodes.append(self._onnx.helper.make_node(operator, given, names, **attributes))
        return names

    def save(self, path: Path, output: str) -> None:
        """`output` is a matrix of floats."""
        helper = self._onnx.helper
        result = helper.make_tensor_value_info(output, self.type(np.float32), [None, None])
        graph = helper.make_graph(self._nodes, path.stem, self._inputs, [result], self._constants)
        versions = [helper.make_opsetid("", OPSET)]
        self._onnx.save(
            helper.make_model(graph, opset_imports=versions, ir_version=IR_VERSION), path
        )

    def _constant(self, value: Any) -> str:
        name = f"constant_{len(self._constants)}"
        self._constants.append(self._onnx.numpy_helper.from_array(np.asarray(value), name))
        return name
