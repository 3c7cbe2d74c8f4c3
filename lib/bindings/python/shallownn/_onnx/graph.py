"""Builds a graph from calls that read like formulas."""

from typing import Any

import numpy as np

from .._arrays import Array

try:
    import onnx
    from onnx import helper, numpy_helper
except ImportError as error:
    raise ImportError("to_onnx needs the onnx package: pip install 'shallownn[onnx]'") from error

FLOAT64 = np.dtype(np.float64)
INT64 = np.dtype(np.int64)
TEXT = np.dtype(object)
ML = "ai.onnx.ml"

# Pinned, since the newest that the onnx package can write is often ahead of the runtimes.
_OPSETS = {"": 17, ML: 2}
_IR_VERSION = 8


class Graph:
    """Collects nodes. A value is known by its name."""

    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []
        self.inputs: list[onnx.ValueInfoProto] = []
        self.outputs: list[onnx.ValueInfoProto] = []

    def __call__(self, operator: str, *inputs: str | Array | float, **attributes: Any) -> str:
        names = [value if isinstance(value, str) else self.constant(value) for value in inputs]
        name = f"{operator.lower()}{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [name], **attributes))
        return name

    def constant(self, value: Array | float) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.asarray(value), name))
        return name

    def cast(self, value: str, dtype: np.dtype[Any]) -> str:
        return self("Cast", value, to=helper.np_dtype_to_tensor_dtype(dtype))

    def clamp(self, value: str, limit: Array | float) -> str:
        return self("Max", self("Min", value, limit), -limit)

    def columns(self, value: str, start: int, end: int, step: int = 1) -> str:
        return self("Slice", value, *np.array([[start], [end], [1], [step]], INT64))

    def join(self, values: list[str]) -> str:
        return self("Concat", *values, axis=1) if len(values) > 1 else values[0]

    def input(self, name: str, dtype: np.dtype[Any], *shape: int) -> str:
        self.inputs.append(_rows_of(name, dtype, *shape))
        return name

    def output(self, name: str, value: str, dtype: np.dtype[Any], *shape: int) -> None:
        self.nodes.append(helper.make_node("Identity", [value], [name]))
        self.outputs.append(_rows_of(name, dtype, *shape))

    def model(self, name: str, **fields: Any) -> onnx.ModelProto:
        domains = sorted({node.domain for node in self.nodes})
        return helper.make_model(
            helper.make_graph(self.nodes, name, self.inputs, self.outputs, self.constants),
            ir_version=_IR_VERSION,
            opset_imports=[helper.make_opsetid(domain, _OPSETS[domain]) for domain in domains],
            **fields,
        )


def _rows_of(name: str, dtype: np.dtype[Any], *shape: int) -> onnx.ValueInfoProto:
    element = helper.np_dtype_to_tensor_dtype(dtype)
    return helper.make_tensor_value_info(name, element, ["rows", *shape])
