"""Turns the torch network into the parts of a model folder."""

import io
import warnings
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import onnx
import onnx.utils
import torch

from emoguard.models.folder import TABLES, ModelFolder
from emoguard.models.labels import Floats
from emoguard.models.network import Network, Sizes
from emoguard.models.thresholds import Thresholds
from emoguard.models.tokenizer import START, Tokenizer

_INPUTS, _OUTPUTS = [*TABLES, "text", "context"], ["probabilities", "features"]
_RECURRENT_INPUTS = 4  # X, W, R and B; then come lengths and the initial state


def export(
    network: Network,
    sizes: Sizes,
    tables: dict[str, Floats],
    tokenizer: Tokenizer,
    thresholds: Thresholds,
    about: Mapping[str, Any],
) -> ModelFolder:
    weights = {name: tensor.numpy().copy() for name, tensor in network.state_dict().items()}
    return ModelFolder(
        {**about, "sizes": asdict(sizes)}, thresholds, tokenizer, tables, weights, _graph(network, tables)
    )


def _graph(network: Network, tables: dict[str, Floats]) -> bytes:
    """The token vectors are inputs of the graph, so that the folder holds them once."""
    example = (
        *(torch.from_numpy(tables[name]) for name in TABLES),
        torch.full((3, 2), START),
        torch.full((4, 2), START),
    )
    axes = {"text": {0: "length", 1: "batch"}, "context": {0: "earlier", 1: "batch"}}
    axes |= {name: {0: "batch"} for name in _OUTPUTS}
    exported = io.BytesIO()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        # The tracing exporter keeps each recurrent layer as one ONNX operator, for any length.
        torch.onnx.export(
            network.eval(),
            example,
            exported,  # type: ignore[arg-type]
            input_names=_INPUTS,
            output_names=_OUTPUTS,
            dynamic_axes=axes,
            opset_version=17,
            dynamo=False,
        )
    model = onnx.load_from_string(exported.getvalue())
    for node in model.graph.node:
        node.doc_string = ""  # a stack trace, with this machine's paths
        if node.op_type in ("LSTM", "GRU"):  # the initial state is zero by default; building it takes six operators
            del node.input[_RECURRENT_INPUTS:]
    pruned = onnx.utils.Extractor(onnx.shape_inference.infer_shapes(model)).extract_model(_INPUTS, _OUTPUTS)
    return bytes(pruned.SerializeToString())
