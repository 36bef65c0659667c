"""Publishes model folders to S3 and fetches them back."""

import hashlib
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from botocore.exceptions import BotoCoreError, ClientError

from aspectlite.errors import ModelError
from aspectlite.models.folder import MANIFEST, Manifest, ModelFolder

if TYPE_CHECKING:
    from botocore.response import StreamingBody
    from mypy_boto3_s3 import S3Client

PARTIAL_DOWNLOADS = "aspectlite-partial-"

OpenObject = Callable[[str, str], "StreamingBody"]  # by bucket and key


def publish(folder: ModelFolder, uri: str, client: "S3Client | None" = None) -> None:
    import boto3  # the function's fetch does without it
    from boto3.exceptions import Boto3Error

    client = client or boto3.client("s3")
    # The manifest goes last, so whoever finds it finds the files that it lists.
    for name in [*folder.manifest.files, MANIFEST]:
        with _naming_failures(uri, name, "upload", Boto3Error):
            client.upload_file(str(folder.path / name), *_address(uri, name))


def fetch(uri: str, open_object: OpenObject | None = None, *, version: str | None = None) -> ModelFolder:
    """A verified copy in the temporary folder. It appears whole or not at all, and is reused.

    With `version`, any other model is refused before it is downloaded.
    """
    open_object = open_object or _with_boto3()
    content = b"".join(_download(open_object, uri, MANIFEST))
    manifest = Manifest.parse(content, _uri_of(uri, MANIFEST))
    if version and manifest.version != version:
        raise ModelError(
            "model_altered",
            f"{_uri_of(uri, MANIFEST)} has version {manifest.version}, but {version} is pinned. "
            "Publish that version there again, or deploy the new one.",
        )
    copy = Path(tempfile.gettempdir(), f"aspectlite-model-{hashlib.sha256(content).hexdigest()[:16]}")
    with suppress(ModelError):
        if (cached := ModelFolder.open(copy)).manifest == manifest:
            return cached
    shutil.rmtree(copy, ignore_errors=True)

    with _naming_failures(uri, "", "store"), tempfile.TemporaryDirectory(prefix=PARTIAL_DOWNLOADS) as scratch:
        staged = Path(scratch, "model")
        staged.mkdir()
        for name in manifest.files:
            digest = hashlib.sha256()
            with (staged / name).open("wb") as file:
                for chunk in _download(open_object, uri, name):
                    digest.update(chunk)
                    file.write(chunk)
            manifest.check_digest(name, digest.hexdigest(), _uri_of(uri, name))
        (staged / MANIFEST).write_bytes(content)
        try:
            staged.rename(copy)
        except OSError:  # another process was quicker
            return ModelFolder.open(copy)
    return ModelFolder(copy, manifest)


def remove_partial_downloads() -> None:
    """Frees what killed processes left behind. Only for a machine where no other process is fetching."""
    for partial in Path(tempfile.gettempdir()).glob(f"{PARTIAL_DOWNLOADS}*"):
        shutil.rmtree(partial, ignore_errors=True)


def _with_boto3() -> OpenObject:
    import boto3

    client = boto3.client("s3")
    return lambda bucket, key: client.get_object(Bucket=bucket, Key=key)["Body"]


def _download(open_object: OpenObject, uri: str, name: str) -> Iterator[bytes]:
    bucket, key = _address(uri, name)
    with _naming_failures(uri, name, "fetch"):
        yield from open_object(bucket, key).iter_chunks(4 << 20)


def _uri_of(uri: str, name: str) -> str:
    return f"{uri.rstrip('/')}/{name}"


def _address(uri: str, name: str) -> tuple[str, str]:
    bucket, _, key = _uri_of(uri, name).removeprefix("s3://").partition("/")
    if not uri.startswith("s3://") or not key:
        raise ModelError("model_unavailable", f"{uri} is not of the form s3://bucket/prefix.")
    return bucket, key


@contextmanager
def _naming_failures(uri: str, name: str, action: str, other: type[Exception] = OSError) -> Iterator[None]:
    try:
        yield
    except (BotoCoreError, ClientError, OSError, other) as error:
        if isinstance(error, ClientError) and error.response["Error"]["Code"] == "NoSuchKey":
            raise ModelError(
                "model_missing",
                f"{_uri_of(uri, name)} is missing. Upload it with `aspectlite model publish`.",
            ) from error
        raise ModelError("model_unavailable", f"Could not {action} {_uri_of(uri, name)}: {error}") from error
