"""Opens a model, wherever it is."""

import os

from aspectlite.models.folder import DEFAULT_MODEL, ModelFolder

S3_SCHEME = "s3://"


def open_model(location: str | os.PathLike[str] | None = None) -> ModelFolder:
    """The default model, a local folder, or a copy of the one at s3://bucket/prefix."""
    if isinstance(location, str) and location.startswith(S3_SCHEME):
        from aspectlite.models.s3 import fetch  # boto3 takes long to import

        return fetch(location)
    return ModelFolder.open(DEFAULT_MODEL if location is None else location)
