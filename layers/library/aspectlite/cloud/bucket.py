"""The calls to the data bucket."""

import io
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import IO, TYPE_CHECKING, Any, NamedTuple, cast

from botocore.exceptions import ClientError

from aspectlite.cloud.ahead import map_ahead
from aspectlite.errors import AspectliteError

if TYPE_CHECKING:
    from mypy_boto3_s3 import S3Client

WORK = "work/"  # the one prefix that expires by default
_MISSING = ("NoSuchKey", "404")
_CHANGED = ("PreconditionFailed", "ConditionalRequestConflict", *_MISSING)
_WRITE_TRIES = 10
_PART_BYTES = 8 * 1024 * 1024
_PARTS_AT_ONCE = 4


class Version(NamedTuple):
    etag: str
    modified: datetime
    size: int
    metadata: Mapping[str, str]


@dataclass(frozen=True)
class Bucket:
    """A conditional write takes the ETag of the object to replace, or None where there must be no object."""

    client: "S3Client"
    name: str

    def read(self, key: str) -> bytes | None:
        found = self._unless(_MISSING, "get_object", Key=key)
        return found["Body"].read() if found else None

    def version(self, key: str) -> Version | None:
        if found := self._unless(_MISSING, "head_object", Key=key):
            return Version(found["ETag"], found["LastModified"], found["ContentLength"], found["Metadata"])
        return None

    def open(self, key: str, etag: str | None = None) -> IO[bytes] | None:
        """None if the object is gone, or is no longer the one with that ETag."""
        found = self._unless(_CHANGED, "get_object", Key=key, **({"IfMatch": etag} if etag else {}))
        return _as_file(found["Body"].iter_chunks(1 << 20)) if found else None

    def write(self, key: str, content: bytes) -> None:
        self.client.put_object(Bucket=self.name, Key=key, Body=content)

    def write_if(self, key: str, content: bytes, etag: str | None, **settings: object) -> bool:
        return bool(self._unless(_CHANGED, "put_object", Key=key, Body=content, **_over(etag), **settings))

    def update(self, key: str, change: Callable[[bytes | None], bytes]) -> bytes:
        """Applies `change` to the latest content, however many others do so at once."""
        for _ in range(_WRITE_TRIES):
            found = self._unless(_MISSING, "get_object", Key=key)
            old, etag = (found["Body"].read(), found["ETag"]) if found else (None, None)
            if (new := change(old)) == old or self.write_if(key, new, etag):
                return new
        raise busy(key)

    def write_once(self, key: str, content: bytes) -> bytes:
        """The first writer wins, and all are given what it wrote."""
        return self.update(key, lambda old: content if old is None else old)

    def stream_if(self, key: str, chunks: Iterator[bytes], etag: str | None) -> bool:
        """`write_if` for any size. boto3's own upload in parts takes no condition."""
        blocks = iter(partial(_as_file(chunks).read, _PART_BYTES), b"")
        if len(first := next(blocks, b"")) < _PART_BYTES:
            return self.write_if(key, first, etag)
        begun = self.client.create_multipart_upload(Bucket=self.name, Key=key)
        upload = {"Key": key, "UploadId": begun["UploadId"]}

        def send(numbered: tuple[int, bytes]) -> dict[str, object]:
            sent = self._unless((), "upload_part", PartNumber=numbered[0], Body=numbered[1], **upload)
            return {"PartNumber": numbered[0], "ETag": sent["ETag"]}

        # The bucket's lifecycle rule clears an upload that is left unfinished.
        parts = {"Parts": [send((1, first)), *map_ahead(send, enumerate(blocks, 2), _PARTS_AT_ONCE)]}
        return bool(
            self._unless(
                _CHANGED, "complete_multipart_upload", MultipartUpload=parts, **upload, **_over(etag)
            )
        )

    def files(self, prefix: str) -> Iterator[tuple[str, datetime]]:
        """The rest of each key that starts so, and when it was written."""
        for page in self.client.get_paginator("list_objects_v2").paginate(Bucket=self.name, Prefix=prefix):
            yield from ((one["Key"][len(prefix) :], one["LastModified"]) for one in page.get("Contents", []))

    def folders(self, prefix: str) -> Iterator[str]:
        """The last name of each folder that starts so."""
        pages = self.client.get_paginator("list_objects_v2")
        for page in pages.paginate(Bucket=self.name, Prefix=prefix, Delimiter="/"):
            yield from (one["Prefix"].split("/")[-2] for one in page.get("CommonPrefixes", []))

    def _unless(self, codes: tuple[str, ...], call: str, **arguments: object) -> Any:
        try:
            return getattr(self.client, call)(Bucket=self.name, **arguments)
        except ClientError as error:
            if error.response["Error"]["Code"] in codes:
                return None
            raise


def busy(key: str) -> AspectliteError:
    return AspectliteError("job_busy", f"{key} keeps changing. Try again.")


def _over(etag: str | None) -> dict[str, str]:
    return {"IfMatch": etag} if etag else {"IfNoneMatch": "*"}


class _Chunks(io.RawIOBase):
    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks = filter(None, chunks)
        self._rest = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._rest = self._rest or memoryview(next(self._chunks, b""))
        size = min(len(buffer), len(self._rest))
        buffer[:size], self._rest = self._rest[:size], self._rest[size:]
        return size


def _as_file(chunks: Iterator[bytes]) -> IO[bytes]:
    return cast(IO[bytes], io.BufferedReader(_Chunks(chunks)))
