"""Cuts a Piper voice's network in two, and rewrites each half to take less work.

The first half turns phonemes into frames. The second turns frames into sound, and stays in floating
point: with 8 bits it hisses.
"""

import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnx.utils
import onnxruntime
from onnx import TensorProto, helper, numpy_helper

from voice_agent.errors import InputError
from voice_agent.files import write_atomic
from voice_agent.models import open_network
from voice_agent.networks import Graph

WIDE = 96
"""Channels. A narrower convolution gains nothing from 8 bits."""
_TIME = 3
"""The axis of a picture one row high."""


def split(network: Path, halves: Sequence[Path]) -> None:
    try:
        model = onnx.load(network)
        frames = next(node.input[0] for node in model.graph.node if "dec.conv_pre.weight" in node.input)
    except Exception:  # Protobuf's own errors, or a network that has no such layer.
        raise InputError(f"{network}: not a Piper voice") from None
    model.graph.value_info.append(helper.make_tensor_value_info(frames, TensorProto.FLOAT, None))
    inputs = [each.name for each in model.graph.input]
    cut = onnx.utils.Extractor(model).extract_model
    first = _ToFrames(_folded(cut(inputs, [frames])))
    second = _ToSound(_folded(cut([frames, *{"sid"} & set(inputs)], ["output"])))
    for half, path in zip((first, second), halves, strict=True):
        write_atomic(path, half.rewritten())


def _folded(model: onnx.ModelProto) -> onnx.ModelProto:
    """With its constants worked out, so that every weight can be read and it loads in a third of the time."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "folded.onnx")
        basic = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
        open_network(
            model.SerializeToString(), graph_optimization_level=basic, optimized_model_filepath=str(path)
        )
        return onnx.load(path)


class _Rewriter(Graph):
    """Copies a network node by node."""

    def __init__(self, model: onnx.ModelProto) -> None:
        stored = {each.name: each for each in model.graph.initializer}
        super().__init__(lambda name: numpy_helper.to_array(stored[name]))
        self._model = model
        self.inputs += model.graph.input

    def replace(self, node: onnx.NodeProto, settings: dict[str, Any]) -> str | None:
        """Builds another way to the node's value, or leaves the node to be copied."""
        raise NotImplementedError

    def rewritten(self) -> bytes:
        graph = self._model.graph
        for node in graph.node:
            settings = {each.name: helper.get_attribute_value(each) for each in node.attribute}
            value = self.replace(node, settings)
            self.nodes.append(helper.make_node("Identity", [value], node.output) if value else node)
        used = {name for node in self.nodes for name in node.input}
        self.constants += [each for each in graph.initializer if each.name in used]
        self.output("result", graph.output[0].name)
        return self.serialized()


class _ToFrames(_Rewriter):
    """Its convolutions become 8-bit products. Their error is far below the noise that the voice draws."""

    def replace(self, node: onnx.NodeProto, settings: dict[str, Any]) -> str | None:
        if node.op_type != "Conv" or set(settings["dilations"]) != {1}:
            return None
        kernel, *bias = map(self.weights, node.input[1:])
        outputs, channels, taps = kernel.shape
        if channels < WIDE:
            return None
        x = self.op("Transpose", node.input[0], perm=[0, 2, 1])
        if taps > 1:
            before, after = settings["pads"]
            x = self.op("Pad", x, [0, before, 0, 0, after, 0])
            shifted = (self.op("Slice", x, [tap], [tap + 1 - taps or 2**31], [1]) for tap in range(taps))
            x = self.op("Concat", *shifted, axis=2)
        x = self.multiply(x, kernel.transpose(0, 2, 1).reshape(outputs, -1), *bias)
        return self.op("Transpose", x, perm=[0, 2, 1])


class _ToSound(_Rewriter):
    """Gives the same samples, for the frames from `start` to `end`.

    The sound becomes a picture one row high, for which ONNX Runtime has quicker convolutions. They keep a
    layout of their own, and a convolution that changes nothing spares a value the way out of it and back.
    """

    def __init__(self, model: onnx.ModelProto) -> None:
        super().__init__(model)
        self.inputs[0] = helper.make_tensor_value_info("frames", TensorProto.FLOAT, None)
        self.nodes.append(
            helper.make_node("Unsqueeze", ["frames", self.constant([2])], [model.graph.input[0].name])
        )
        self._kept = [self.input(name, 1, kind=TensorProto.INT64) for name in ("start", "end")]
        self._strides: list[int] = []
        self._channels = 0

    def replace(self, node: onnx.NodeProto, settings: dict[str, Any]) -> str | None:
        x = node.input[0]
        if node.op_type == "LeakyRelu":
            return self.op("LeakyRelu", self._unchanged(x), **settings)
        if node.op_type not in ("Conv", "ConvTranspose"):
            return None
        kernel = self.weights(node.input[1])[:, :, None]
        if "cond" in node.input[1]:  # The speaker's vector, which has no row yet.
            x = self.op("Unsqueeze", x, [2])
        before, after = settings["pads"]
        picture = {name: [1, *settings[name]] for name in ("dilations", "strides")}
        picture["pads"] = [0, before, 0, after]
        if node.op_type == "Conv":
            self._channels = len(kernel)
            return self.op("Conv", x, kernel, *node.input[2:], **picture)
        if len(self._strides) == 1:  # Only the first stage looks far around, and the rest is the most work.
            x = self.op("Slice", x, *(self.op("Mul", each, self._strides) for each in self._kept), [_TIME])
        self._strides = [*self._strides, *settings["strides"]]
        self._channels = kernel.shape[1]
        return self._unchanged(self.op("ConvTranspose", x, kernel, *node.input[2:], **picture))

    def _unchanged(self, x: str) -> str:
        return self.op("Conv", x, np.ones((self._channels, 1, 1, 1), np.float32), group=self._channels)
