"""Loads the model from S3 on the first call. A failure is not kept, so the next call tries again."""

import os
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TYPE_CHECKING

from aspectlite.models.s3 import fetch, remove_partial_downloads
from handler.download import open_object

if TYPE_CHECKING:
    from aspectlite.analyzer import Analyzer

_MEGABYTES_PER_CORE = 1769


@cache
def analyzer() -> "Analyzer":
    # /tmp outlives a timeout, and no other process shares it.
    remove_partial_downloads()
    location, version = os.environ["ASPECTLITE_MODEL"], os.environ.get("ASPECTLITE_MODEL_VERSION")
    with ThreadPoolExecutor(1) as pool:
        download = pool.submit(fetch, location, open_object, version=version)
        from aspectlite.analyzer import Analyzer  # numpy and onnxruntime, while the bytes arrive

        folder = download.result()
    return Analyzer(folder, threads=threads())


def threads() -> int:
    """Lambda shows two cores at any size, but gives their time in proportion to memory."""
    megabytes = int(os.environ.get("AWS_LAMBDA_FUNCTION_MEMORY_SIZE", _MEGABYTES_PER_CORE))
    return -(-megabytes // _MEGABYTES_PER_CORE)
