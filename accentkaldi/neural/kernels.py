"""The steps that a transformer is made of, on arrays of (frames, width). Here for the CPU.

Each is a small graph for ONNX Runtime, so no model has to be exported.
"""

from collections.abc import Callable
from functools import cache
from typing import Any, Protocol

import numpy as np
import onnx
import onnxruntime

Layer = Callable[..., Any]

ROWS_IN_CACHE = 64
HEADER = '<ir_version: 10, opset_import: ["": 21, "com.microsoft": 1]>'
EXACT_PRODUCT = "product (float[N, I] x) => (float[N, O] y) { y = Gemm<transB=1>(x, weight, bias) }"
# Each frame gets a scale of its own, on which zero is exact: x = step * (integers - zero).
# With one scale for all, frames would depend on their batch, and the error would be far greater.
EIGHT_BIT_PRODUCT = """
product (float[N, I] x) => (float[N, O] y)
<int64[1] last = {1}, int64[2] after = {0, 1}, float none = {0}, float one = {1},
 float levels = {255}, float tiny = {1e-12}> {
    least = ReduceMin<keepdims=0>(x, last)
    most = ReduceMax<keepdims=0>(x, last)
    low = Min(least, none)
    high = Max(most, tiny)
    span = Sub(high, low)
    step = Div(span, levels)
    below = Div(low, step)
    shift = Round(below)
    above = Neg(shift)
    zero = Cast<to=2>(above)
    integers = QuantizeLinear<axis=0>(x, step, zero)
    sums = com.microsoft.MatMulIntegerToFloat(integers, weight, one, scale)
    steps = Unsqueeze(step, last)
    scaled = Mul(sums, steps)
    shifts = Unsqueeze(shift, last)
    offsets = Mul(shifts, steps)
    with_ones = Pad(offsets, after, one, last)
    y = Gemm(with_ones, totals_and_bias, scaled)
}"""
NORM = "norm (float[N, W] x) => (float[N, W] y) { y = LayerNormalization(x, weight, bias) }"
GELU = "gelu (float[N, W] x) => (float[N, W] y) { y = Gelu(x) }"
ATTENTION = """
attention (float[1, N, W] queries, float[1, M, W] keys, float[1, M, W] values) => (float[1, N, W] y)
{ y = com.microsoft.MultiHeadAttention<num_heads=%d>(queries, keys, values) }"""

WEIGHTED_ATTENTION = """
attention (float[1, N, W] queries, float[1, M, W] keys, float[1, M, W] values,
           float[1, 1, N, M] bias) => (float[1, N, W] y)
{ y = com.microsoft.MultiHeadAttention<num_heads=%d>(queries, keys, values, "", "", bias) }"""


class Kernels(Protocol):
    def array(self, values: np.ndarray) -> Any: ...
    def numpy(self, x: Any) -> np.ndarray: ...
    def join(self, parts: list[Any], axis: int = 0) -> Any: ...
    def linear(self, weight: np.ndarray, bias: np.ndarray, exact: bool = False) -> Layer: ...
    def norm(self, weight: np.ndarray, bias: np.ndarray) -> Layer: ...
    def gelu(self, x: Any) -> Any: ...
    def attend(self, queries: Any, keys: Any, values: Any, heads: int) -> Any: ...


class CpuKernels:
    def __init__(self, eight_bits: bool) -> None:
        self.eight_bits = eight_bits

    def array(self, values: np.ndarray) -> np.ndarray:
        return values

    def numpy(self, x: np.ndarray) -> np.ndarray:
        return x

    def join(self, parts: list[np.ndarray], axis: int = 0) -> np.ndarray:
        return np.concatenate(parts, axis)

    def linear(self, weight: np.ndarray, bias: np.ndarray, exact: bool = False) -> Layer:
        if exact or not self.eight_bits:
            return compile_graph(EXACT_PRODUCT, weight=weight, bias=bias)
        integers, scale = _quantised(weight)
        constants = np.stack([integers.sum(0, np.int32) * scale, bias], dtype=np.float32)
        return compile_graph(
            EIGHT_BIT_PRODUCT, weight=integers, scale=scale, totals_and_bias=constants
        )

    def norm(self, weight: np.ndarray, bias: np.ndarray) -> Layer:
        return compile_graph(NORM, weight=weight, bias=bias)

    def gelu(self, x: np.ndarray) -> np.ndarray:
        return _shared(GELU)(x)

    def attend(
        self, queries: np.ndarray, keys: np.ndarray, values: np.ndarray, heads: int
    ) -> np.ndarray:
        return _shared(ATTENTION % heads)(queries[None], keys[None], values[None])[0]


def _quantised(weight: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Transposed, in 7 bits: AVX2 adds pairs of products in 16, and 2 * 255 * 63 just fits."""
    integers, scale = np.empty(weight.shape[::-1], np.int8), np.empty(len(weight), np.float32)
    for first in range(0, len(weight), ROWS_IN_CACHE):
        rows = slice(first, first + ROWS_IN_CACHE)
        scale[rows] = np.abs(weight[rows]).max(1).clip(1e-12) / 63
        integers[:, rows] = np.rint(weight[rows] / scale[rows, None]).astype(np.int8).T
    return integers, scale


def weighted_attention(
    queries: np.ndarray, keys: np.ndarray, values: np.ndarray, heads: int, bias: np.ndarray
) -> np.ndarray:
    """As if each key and its value were there exp(bias) times."""
    biases = np.tile(bias, (1, 1, len(queries), 1))
    return _shared(WEIGHTED_ATTENTION % heads)(queries[None], keys[None], values[None], biases)[0]


def compile_graph(graph: str, **constants: np.ndarray) -> Layer:
    """The constants go to the runtime directly, since the model's bytes would be copied thrice."""
    model, options = onnx.parser.parse_model(HEADER + graph), onnxruntime.SessionOptions()
    for name, values in constants.items():
        kind = onnx.helper.np_dtype_to_tensor_dtype(values.dtype)
        model.graph.initializer.add(
            name=name, dims=values.shape, data_type=kind, data_location=onnx.TensorProto.EXTERNAL
        ).external_data.add(key="location", value=name)
    arrays = [np.ascontiguousarray(values) for values in constants.values()]
    if given := list(map(onnxruntime.OrtValue.ortvalue_from_numpy, arrays)):
        options.add_external_initializers(list(constants), given)
    return open_graph(model.SerializeToString(), options)


def open_graph(model: bytes, options: onnxruntime.SessionOptions | None = None) -> Layer:
    options = options or onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # jobs share out the cores
    options.add_session_config_entry("session.use_env_allocators", "1")
    session = onnxruntime.InferenceSession(model, options)
    names = [given.name for given in session.get_inputs()]
    return lambda *arrays: session.run(None, dict(zip(names, arrays, strict=True)))[0]


_shared = cache(compile_graph)
# One pool of memory for all steps. Without it, each would keep its own or ask the system anew.
onnxruntime.create_and_register_allocator(
    onnxruntime.OrtMemoryInfo(
        "Cpu", onnxruntime.OrtAllocatorType.ORT_ARENA_ALLOCATOR, 0, onnxruntime.OrtMemType.DEFAULT
    ),
    onnxruntime.OrtArenaCfg({}),
)
