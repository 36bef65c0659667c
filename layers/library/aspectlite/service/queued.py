"""A request from the review queue: scored over as many calls as it takes, stored once, and announced."""

import hashlib
import json
import logging
from collections.abc import Iterator, Mapping
from contextlib import closing
from urllib.parse import quote

from aspectlite.cloud.bucket import WORK, Version, busy
from aspectlite.cloud.drafts import Draft, Entry
from aspectlite.cloud.guard import CRASHED, TOO_LARGE, Budget, Guard, model_of
from aspectlite.cloud.host import MAX_ATTEMPTS, Host
from aspectlite.errors import AspectliteError, InputError
from aspectlite.files.records import to_json
from aspectlite.request import parse_request, sound_id
from aspectlite.results import Result, ReviewId
from aspectlite.service.answers import response_json

RESULTS = "results/"
# 10,000 reviews with 25 aspects fit. A result is built in memory, well below the function's smallest size.
_MAX_RESULT_BYTES = 96 * 1024 * 1024
_MAX_NAME_CHARACTERS = 900  # a key holds 1,024

_log = logging.getLogger(__name__)


class Queued:
    def __init__(self, host: Host, message_id: ReviewId, body: object) -> None:
        self._host, self._request = host, parse_request(body)
        self._id = message_id if self._request.id is None else self._request.id
        self._content = json.dumps([self._id, body]).encode()
        # Tells a second delivery from another request with the same id.
        self._digest = hashlib.sha256(json.dumps([self._id, body], sort_keys=True).encode()).hexdigest()

    @classmethod
    def handed_on(cls, host: Host, digest: str) -> "Queued":
        if content := host.bucket.read(_work_key(digest, "request")):
            return cls(host, *json.loads(content))
        raise InputError("job_expired", f"{_work_key(digest, 'request')} has expired. Send it again.")

    def answer(self, attempt: int, budget: Budget, leg: int = 0, *, keeps_place: bool = False) -> bool:
        """Tells whether it is done with its message, whose deliveries `attempt` counts.

        With `keeps_place`, it goes on in the message's next delivery, so that a FIFO queue's order holds.
        """
        key, stored = self._place()
        if stored and stored.metadata["open"] == "0":
            self._announce(key, stored.metadata)  # the delivery that stored it may have ended before this
            return True
        analyzer, bucket = self._host.analyzer(), self._host.bucket
        draft_key = _work_key(self._digest, analyzer.model.version)
        draft = Draft.parse(bucket.read(draft_key)) if stored or leg or attempt > 1 else Draft()
        places, before = draft.open_places(len(self._request.reviews)), draft.counts()
        is_late = draft.fill(places, self._results(Guard(analyzer, budget), places, draft))
        added = draft.counts() - before
        self._host.count_reviews(added["scored"], added["rejected"])
        if len(draft.entries) == len(self._request.reviews):
            self._announce(*self._store(draft, model_of(analyzer), key, stored))
            return True
        if added:
            draft.save(bucket, draft_key)
        try:
            if not is_late:
                raise AspectliteError(CRASHED.code, "Some reviews crashed the scorer.")
            if keeps_place and attempt < MAX_ATTEMPTS:
                return False
            if not leg:
                bucket.write(_work_key(self._digest, "request"), self._content)
            self._host.hand_on({"aspectlite_request": [self._digest, leg + 1]}, leg + 1)
        except AspectliteError:
            # The others must not lose their answers. A redrive of the dead letter fills in the rest.
            if attempt >= MAX_ATTEMPTS and draft.counts()["scored"]:
                self._store(draft, model_of(analyzer), key, stored)
            raise
        return True

    def _results(self, guard: Guard, places: list[int], draft: Draft) -> Iterator[tuple[Result, Entry]]:
        request = self._request
        room = _MAX_RESULT_BYTES - sum(len(entry.line) for entry in draft.entries.values())
        reviews = [request.reviews[at] for at in places]
        with closing(guard.score_many(reviews, request.aspects, language=request.language)) as results:
            for review in reviews:
                result = next(results) if room > 0 else Result(sound_id(review), error=TOO_LARGE)
                entry = _entry(result, review)
                room -= len(entry.line)
                yield result, entry

    def _place(self) -> tuple[str, Version | None]:
        """This request's key, and what is there. The plain one goes to the first request with its id."""
        name = _name_of(self._id)
        found = self._host.bucket.version(key := f"{RESULTS}{name}.json")
        if found and found.metadata.get("request") != self._digest:
            found = self._host.bucket.version(key := f"{RESULTS}{name}@{self._digest[:12]}.json")
            _log.warning("Another request has this id", extra={"request": self._digest[:12]})
        return key, found

    def _store(
        self, draft: Draft, model: Mapping[str, str], key: str, stored: Version | None
    ) -> tuple[str, Mapping[str, str]]:
        """Gives the key, and the metadata that is there afterwards."""
        reviews, counts = self._request.reviews, draft.counts()
        entries = (
            draft.entries.get(at) or _entry(Result(sound_id(review), error=CRASHED), review)
            for at, review in enumerate(reviews)
        )
        body = response_json(self._request, model, (entry.line[:-1].decode() for entry in entries)).encode()
        left = len(reviews) - len(draft.entries)
        told = {
            "request": self._digest,
            "open": left,
            "scored": counts["scored"],
            "rejected": counts["rejected"],
        }
        metadata = {name: str(value) for name, value in told.items()}
        for _ in range(3):
            if stored and (int(stored.metadata["open"]) <= left or (left and self._would_lose(key, draft))):
                return key, stored.metadata
            etag = stored.etag if stored else None
            if self._host.bucket.write_if(key, body, etag, Metadata=metadata, ContentType="application/json"):
                return key, metadata
            key, stored = self._place()
        raise busy(RESULTS)

    def _would_lose(self, key: str, draft: Draft) -> bool:
        """Another model, or one whose draft has expired, may have answered a review that is open now."""
        results = json.loads(self._host.bucket.read(key) or "{}").get("results", [])
        errors = (results[at].get("error", {}) for at in draft.open_places(len(results)))
        return any(error.get("code") != CRASHED.code for error in errors)

    def _announce(self, key: str, metadata: Mapping[str, str]) -> None:
        counts = {kind: int(metadata[kind]) for kind in ("scored", "rejected")}
        self._host.announce("Request Done", {"id": self._id, "result": key, **counts})


def _entry(result: Result, review: object) -> Entry:
    kept = review if isinstance(review, Mapping) else {"text": review}
    line = to_json(result.to_dict() | {"review": kept})
    return Entry("rejected" if result.error else "scored", f"{line}\n".encode())


def _work_key(digest: str, name: str) -> str:
    return f"{WORK}.requests/{digest}/{name}"  # no job's id starts with a dot


def _name_of(id_: ReviewId) -> str:
    encoded = str(id_).encode(errors="surrogatepass")
    name = quote(encoded, safe="")
    return name if len(name) <= _MAX_NAME_CHARACTERS else hashlib.sha256(encoded).hexdigest()
