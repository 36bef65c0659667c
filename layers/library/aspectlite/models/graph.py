"""Runs an ONNX graph."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import ArrayLike, NDArray

from aspectlite.errors import ModelError

_INPUT_TYPES = {
    "tensor(int64)": np.int64,
    "tensor(int32)": np.int32,
    "tensor(float)": np.float32,
    "tensor(bool)": np.bool_,
}


class Graph:
    """Feeds a graph exactly the inputs that it declares, in the types that it declares."""

    def __init__(self, path: Path, *, is_optimised: bool = False) -> None:
        self.path = path
        options = onnxruntime.SessionOptions()
        # Threads that each take whole reviews scale better than threads that share one small product.
        options.intra_op_num_threads = 1
        # Nearly every input has a new length, so a memory plan would be made and never used again.
        options.enable_mem_pattern = False
        if is_optimised:  # looking for what to improve would take longer than the rest of the load
            options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.log_severity_level = 3
        try:
            self._session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
        except Exception as error:  # onnxruntime's errors have no base class of their own
            raise ModelError("model_invalid", f"onnxruntime cannot load {path}: {error}") from error
        inputs = self._session.get_inputs()
        self.input_types = {given.name: _INPUT_TYPES.get(given.type) for given in inputs}
        # A size that the graph leaves open is None.
        self.input_shapes = {
            given.name: [size if isinstance(size, int) else None for size in given.shape] for given in inputs
        }
        self.output_names: list[str] = [given.name for given in self._session.get_outputs()]

    def run(self, arrays: Mapping[str, ArrayLike]) -> list[NDArray[np.float32]]:
        feed = {name: np.asarray(arrays[name], kind) for name, kind in self.input_types.items()}
        outputs: list[NDArray[np.float32]] = self._session.run(None, feed)
        return outputs
