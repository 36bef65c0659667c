"""What scoring returns. The shapes only ever gain fields."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

Label = Literal["positive", "negative", "neutral", "not_mentioned", "mixed"]
ReviewId = str | int | float

SENTIMENTS: tuple[Label, ...] = ("positive", "negative", "neutral")


@dataclass(frozen=True)
class Span:
    """`review[start:end]`, counted in code points. In a review of several parts, `column` says which."""

    text: str
    start: int
    end: int
    column: str | None = field(default=None, kw_only=True)

    def to_dict(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if value is not None}


@dataclass(frozen=True)
class Mention(Span):
    """A place where the review spells the aspect out, and the sentiment there."""

    label: Label


@dataclass(frozen=True)
class Notice:
    """An error or a warning about one review."""

    code: str
    message: str


@dataclass(frozen=True)
class Verdict:
    """What one review says about one aspect."""

    aspect: str
    label: Label
    confidence: float
    scores: Mapping[str, float]
    mentions: tuple[Mention, ...] = ()
    evidence: tuple[Span, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        return {
            **vars(self),
            "scores": dict(self.scores),
            "mentions": [mention.to_dict() for mention in self.mentions],
            "evidence": [span.to_dict() for span in self.evidence],
        }


@dataclass(frozen=True)
class Result:
    """One review's verdicts, or the reason why it has none."""

    id: ReviewId | None = None
    aspects: tuple[Verdict, ...] = ()
    warnings: tuple[Notice, ...] = ()
    error: Notice | None = None

    def to_dict(self) -> dict[str, Any]:
        fields: dict[str, Any] = {} if self.id is None else {"id": self.id}
        if self.error:
            fields["error"] = dict(vars(self.error))
        else:
            fields["aspects"] = [verdict.to_dict() for verdict in self.aspects]
        if self.warnings:
            fields["warnings"] = [dict(vars(warning)) for warning in self.warnings]
        return fields
