"""Builds 8-bit ONNX graphs.

Plain integer matrix products are the fastest thing a CPU offers, but a few huge activations ruin
them. Rotating activations and weights by the same Hadamard matrix leaves the product as it was and
spreads those outliers thin, so one scale a row is enough.
"""

from collections.abc import Sequence
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

ROTATION_BLOCK = 64
WEIGHT_LEVELS = 63  # AVX2 adds pairs of products in 16 bits, which full 8-bit weights overflow
CONTRIB = "com.microsoft"

Array = NDArray[Any]


def quantised(weight: Array) -> tuple[Array, Array]:
    """The transposed weight in integers, and a scale for each output."""
    scales = np.maximum(np.abs(weight).max(axis=1), 1e-8) / np.float32(WEIGHT_LEVELS)
    return np.rint(weight / scales[:, None]).astype(np.int8).T, scales


def _hadamard(size: int) -> Array:
    matrix = np.ones((1, 1), np.float32)
    while len(matrix) < size:
        matrix = np.block([[matrix, matrix], [matrix, -matrix]])
    return matrix / np.float32(np.sqrt(size))


class Graph:
    """Collects nodes, and streams large constants to a file so that memory stays low."""

    def __init__(self, weights: BinaryIO) -> None:
        self.weights = weights
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def constant(self, value: Array) -> str:
        from onnx import TensorProto, helper, numpy_helper

        name = f"constant_{len(self.constants)}"
        if value.nbytes < 1024:
            self.constants.append(numpy_helper.from_array(value, name))
            return name
        kind = helper.np_dtype_to_tensor_dtype(value.dtype)
        tensor = TensorProto(name=name, dims=value.shape, data_type=kind, data_location=TensorProto.EXTERNAL)
        self.weights.write(bytes(-self.weights.tell() % 65536))  # aligned, so it can be mapped
        place = {"location": "weights.bin", "offset": self.weights.tell(), "length": value.nbytes}
        for key, entry in place.items():
            tensor.external_data.add(key=key, value=str(entry))
        self.weights.write(value.tobytes())
        self.constants.append(tensor)
        return name

    def node(self, op: str, *inputs: str | Array, also: tuple[str, ...] = (), **attributes: Any) -> str:
        from onnx import helper

        names = [each if isinstance(each, str) else self.constant(each) for each in inputs]
        output = f"value_{len(self.nodes)}"
        self.nodes.append(helper.make_node(op, names, [output, *also], **attributes))
        return output

    def linear(self, rows: str, *weights: Array) -> list[str]:
        """`rows @ weight.T` in integers, for each weight."""
        rotation = _hadamard(ROTATION_BLOCK)
        blocks = self.node("Reshape", rows, np.array([-1, ROTATION_BLOCK]))
        rotated = self.node("Reshape", self.node("MatMul", blocks, rotation), self.node("Shape", rows))
        peak = self.node("ReduceMax", self.node("Abs", rotated), np.array([-1]))
        step, zero = np.array(1 / 127, np.float32), np.array(128, np.uint8)
        integers = self.node("QuantizeLinear", self.node("Div", rotated, peak), step, zero)
        products = []
        for weight in weights:
            levels, scales = quantised((weight.reshape(-1, ROTATION_BLOCK) @ rotation).reshape(weight.shape))
            product = self.node("MatMulIntegerToFloat", integers, levels, step, scales, zero, domain=CONTRIB)
            products.append(self.node("Mul", product, peak))
        return products

    def serialised(self, inputs: Sequence[Any], outputs: Sequence[Any]) -> bytes:
        from onnx import helper

        graph = helper.make_graph(self.nodes, "network", inputs, outputs, self.constants)
        opsets = [helper.make_opsetid("", 21), helper.make_opsetid(CONTRIB, 1)]
        return bytes(helper.make_model(graph, opset_imports=opsets, ir_version=10).SerializeToString())
