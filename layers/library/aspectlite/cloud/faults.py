"""The one place that tells whose fault an error is, what its caller may see, and what the log may."""

import logging
import traceback
from typing import NamedTuple

from aspectlite.errors import AspectliteError, InputError

# Any other fault of a caller's is a 400.
_STATUSES = {
    "forbidden_host": 403,
    "forbidden_origin": 403,
    "not_found": 404,
    "method_not_allowed": 405,
    "request_too_large": 413,
    "result_too_large": 413,
    "too_many_reviews": 413,
}

_log = logging.getLogger(__name__)


class Fault(NamedTuple):
    status: int  # as in HTTP
    error: AspectliteError

    @property
    def is_callers(self) -> bool:
        """If so, another try would go no better."""
        return self.status < 500


def judge(error: Exception, event: str, **keys: object) -> Fault:
    """Also logs it, as `event` with `keys`: a caller's fault as a warning, the service's as an error."""
    if isinstance(error, InputError):
        # The message may quote the caller's keys, and so a review.
        _log.warning(event, extra={"error": {"code": error.code}, **keys})
        return Fault(_STATUSES.get(error.code, 400), error)
    if isinstance(error, AspectliteError):
        fault = Fault(503, error)
    elif type(error).__module__.startswith(("boto", "s3transfer")):
        fault = Fault(503, AspectliteError("aws_unavailable", f"A call to AWS failed: {str(error)!a}"))
    else:  # of any other exception only the type is safe: its message may quote a review
        message = f"The service failed with {type(error).__name__}. Its log says where."
        fault = Fault(500, AspectliteError("internal_error", message))
    frames = [f"{at.filename}:{at.lineno}" for at in traceback.extract_tb(error.__traceback__)]
    _log.error(event, extra={"error": fault.error.to_dict(), "frames": frames, **keys})
    return fault
