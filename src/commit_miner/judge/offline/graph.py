"""DeBERTa-v3's classifier as an ONNX graph with 8-bit weights, built from its checkpoint.

The graph starts after the word embeddings: they are half the checkpoint and a text touches
few of them, so the caller reads those rows from disk.
"""

from collections.abc import Mapping
from typing import Any, BinaryIO

import numpy as np
import onnx.parser
from numpy.typing import NDArray
from onnx import numpy_helper

_LAYERS, _HEADS, _WIDTH = 12, 12, 768
_HEAD_WIDTH = _WIDTH // _HEADS
_BLOCK = 128
_EPSILON = 1e-7

_HEADER = f"""
<ir_version: 9, opset_import: ["" : 20, "com.microsoft" : 1]>
entailment (float[B, L, {_WIDTH}] words, float[B, 1, 1, L] padding,
            int64[D] distances, int64[L, L] distance_of) => (float[B, 1, 2] logits)
"""


def write(checkpoint: Mapping[str, NDArray[Any]], out: BinaryIO) -> None:
    """`distances` lists the relative-position buckets in use, and `distance_of` indexes it."""
    graph = _Graph(checkpoint, out)
    state = graph.norm("words", "deberta.embeddings.LayerNorm")
    for layer in range(_LAYERS):
        state = graph.layer(state, f"deberta.encoder.layer.{layer}", last=layer == _LAYERS - 1)
    pooled = graph.op("Gelu", graph.dense(state, "pooler.dense"))
    weight, bias = graph.weights("classifier")
    scores = graph.op("MatMul", pooled, graph.constant(weight.T))
    graph.lines.append(f"logits = Add({scores}, {graph.constant(bias)})")
    model = onnx.parser.parse_model(_HEADER + "{" + "\n".join(graph.lines) + "}")
    out.write(model.SerializeToString())


class _Graph:
    def __init__(self, checkpoint: Mapping[str, NDArray[Any]], out: BinaryIO) -> None:
        self.checkpoint, self.out = checkpoint, out
        self.lines: list[str] = []
        table = checkpoint["deberta.encoder.rel_embeddings.weight"].astype(np.float32)
        gain, shift = self.weights("deberta.encoder.LayerNorm")
        spread = np.sqrt(table.var(-1, keepdims=True) + _EPSILON)
        self.positions = (table - table.mean(-1, keepdims=True)) / spread * gain + shift

    def layer(self, state: str, name: str, *, last: bool) -> str:
        # The classifier reads the first token alone, so the last layer computes no other.
        rows = self.first(state, axis=1) if last else state
        mixed = self.attention(rows, state, f"{name}.attention.self", last=last)
        mixed = self.op("Add", rows, self.dense(mixed, f"{name}.attention.output.dense"))
        mixed = self.norm(mixed, f"{name}.attention.output.LayerNorm")
        inner = self.op("Gelu", self.dense(mixed, f"{name}.intermediate.dense"))
        total = self.op("Add", mixed, self.dense(inner, f"{name}.output.dense"))
        return self.norm(total, f"{name}.output.LayerNorm")

    def attention(self, rows: str, state: str, name: str, *, last: bool) -> str:
        query = self.heads(self.dense(rows, f"{name}.query_proj"))
        key = self.heads(self.dense(state, f"{name}.key_proj"))
        value = self.heads(self.dense(state, f"{name}.value_proj"))
        distance_of = self.first("distance_of", axis=0) if last else "distance_of"
        by_content = self.op("MatMul", query, self.flip(key))
        to_position = self.by_position(query, f"{name}.key_proj", distance_of)
        from_position = self.by_position(
            key, f"{name}.query_proj", self.op("Transpose", distance_of)
        )
        scores = self.op("Sum", by_content, to_position, self.flip(from_position))
        scores = self.op("Mul", scores, self.constant(np.float32((3 * _HEAD_WIDTH) ** -0.5)))
        weights = self.op("Softmax", self.op("Add", scores, "padding"))
        mixed = self.op("Transpose <perm = [0, 2, 1, 3]>", self.op("MatMul", weights, value))
        return self.op("Reshape", mixed, self.constant([0, 0, _WIDTH]))

    def by_position(self, tokens: str, projection: str, distance_of: str) -> str:
        """Each token's score against its distance to every other token."""
        weight, bias = self.weights(projection)
        table = (self.positions @ weight.T + bias).reshape(-1, _HEADS, _HEAD_WIDTH)
        used = self.op("Gather <axis = 1>", self.constant(table.transpose(1, 0, 2)), "distances")
        scores = self.op("MatMul", tokens, self.op("Transpose <perm = [0, 2, 1]>", used))
        shape = self.op(
            "Concat <axis = 0>", self.op("Shape <end = 2>", scores), self.constant([1, 1])
        )
        return self.op("GatherElements <axis = 3>", scores, self.op("Expand", distance_of, shape))

    def dense(self, state: str, name: str) -> str:
        """Weights and activations are scaled block by block: one scale for all flips answers."""
        weight, bias = self.weights(name)
        outputs, inputs = weight.shape
        blocks = weight.reshape(outputs, -1, _BLOCK)
        scales = np.abs(blocks).max(-1, keepdims=True) / 127
        quantised = (np.rint(blocks / scales) + 128).astype(np.uint8)
        shape = f"K = {inputs}, N = {outputs}, bits = 8, block_size = {_BLOCK}, accuracy_level = 4"
        arguments = (state, self.constant(quantised), self.constant(scales[..., 0]))
        product = self.op(f"com.microsoft.MatMulNBits <{shape}>", *arguments)
        return self.op("Add", product, self.constant(bias))

    def norm(self, state: str, name: str) -> str:
        gain, shift = map(self.constant, self.weights(name))
        return self.op(f"LayerNormalization <epsilon = {_EPSILON:.7f}>", state, gain, shift)

    def heads(self, state: str) -> str:
        split = self.op("Reshape", state, self.constant([0, 0, _HEADS, _HEAD_WIDTH]))
        return self.op("Transpose <perm = [0, 2, 1, 3]>", split)

    def flip(self, heads: str) -> str:
        return self.op("Transpose <perm = [0, 1, 3, 2]>", heads)

    def first(self, tensor: str, *, axis: int) -> str:
        return self.op(f"Gather <axis = {axis}>", tensor, self.constant([0]))

    def weights(self, name: str) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        weight, bias = self.checkpoint[f"{name}.weight"], self.checkpoint[f"{name}.bias"]
        return weight.astype(np.float32), bias.astype(np.float32)

    def op(self, operator: str, *inputs: str) -> str:
        output = f"t{len(self.lines)}"
        self.lines.append(f"{output} = {operator} ({', '.join(inputs)})")
        return output

    def constant(self, value: Any) -> str:
        """Written at once to keep memory low: protobuf merges messages that follow each other."""
        name = f"c{self.out.tell()}"
        tensor = numpy_helper.from_array(np.asarray(value), name)
        part = onnx.ModelProto(graph=onnx.GraphProto(initializer=[tensor]))
        self.out.write(part.SerializeToString())
        return name
