"""What a column's name says that it holds. The words are for kinds of things, and of no one vendor."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import takewhile
from typing import Literal

from aspectlite.request import MAX_HEADING_CHARACTERS

# body: the review itself. side: what was liked or not. topic: remarks on one thing. loose: any prose.
Role = Literal["body", "title", "side", "topic", "question", "loose", "reply"]


def _list(words: str) -> tuple[str, ...]:
    return tuple(words.split())


def _set(words: str) -> frozenset[str]:
    """Each word, and its plural."""
    return frozenset(word + ending for word in words.split() for ending in ("", "s"))


_REMARKS = _set("review comment feedback remark opinion verbatim testimonial reason")
_BODY = (_REMARKS - _set("reason")) | _set("text body content message sentence tweet")
_TITLE = _set("title headline heading subject summary")
_LOOSE = _set("description detail note answer response experience thought post story overall reason") | _BODY
_SIDES = _set(
    "pro con positive negative like liked dislike disliked love loved hate hated good bad best worst plus "
    "minus advantage disadvantage strength weakness weaknesses drawback upside downside highlight lowlight "
    "praise compliment complaint problem improve improved improvement better suggestion advice"
)
_TRANSLATED = _set("translated translation english en")
_CUSTOMERS = _set("customer user guest client reviewer consumer buyer")
_FILLER = _TRANSLATED | _CUSTOMERS
_FILLER |= _set("the your of and or full main raw original written free open ended short long")
_OPENERS = _set(
    "why else any anything tell describe explain think say share change wrong well enjoy missing specify"
)
_ASKING = _set("what why how which please tell describe explain anything any")
_CLOSED = re.compile(
    r"(?i)\W*(which|select|choose|how (?!was|were|is|can|could|might)|(?:do|did|are|were|would|have) you)"
)
# Before a question may stand the keys that lead to it, and its number.
_KEYS = re.compile(r"^(?:(?:[a-z]\w*\.)+(?=\w))?(?:[A-Za-z]?#?\d\w*[.:)] )?")
_REPLY = _set("reply replies replied")
_RESPONSE = _set("response responded")
_BUSINESS = _set(
    "owner developer dev agent admin moderator internal merchant seller host manager management our"
)
_PREMISES = _set(
    "business company brand property hotel restaurant store shop vendor employer staff support official"
)
_SPEAKERS = _BUSINESS | _set("business company vendor employer official")
_NOTES = _set("comment message text note")
_FOLLOW_UPS = _set("case action resolution follow followup staff")
# What a review is about or who wrote it, and words for other facts than its text.
_THINGS = _set("product item job app game book movie film course place listing author parent page")
_FACTS = _set(
    "id name username email address url link image photo phone city country location postcode zip role title "
    "tag type status language category count number date time evidence label"
)
_WRAPPERS = _set("value label")

# Of each kind, the surest word comes first.
_DATES = _list(
    "date created create posted submitted published timestamp datetime time at reviewed updated modified"
)
_DATES += _list("received day month when")
_NEVER_THE_DATE = _set(
    "version id birth dob joined since hire hired registered scraped crawled exported parent duration spent "
    "taken"
)
_OTHER_DAYS = _set(
    "stay visit order ordered purchase purchased delivery delivered experience travel trip check arrival "
    "sent invited update updated modified last"
)
_RATINGS = _list("rating stars star ratings overall score rated rate nps csat satisfaction satisfied likely")
_THUMBS = _list("recommend recommended recommends recommendation voted thumb thumbs vote liked")
_SCALE = re.compile(r"(?i)\b[01] ?(?:-|–|to) ?(?:5|10)\b|\bout of (?:5|10)\b")
_NEVER_THE_RATING = frozenset(
    _list("average avg mean aggregate weighted count number num votes helpful helpfulness useful usefulness")
    + _list("sentiment confidence relevance parent min max best worst range")
)
_REVIEWERS = _CUSTOMERS | _set("review your overall")
_KNOWN = _LOOSE | _TITLE | _FACTS | _FILLER | _THINGS | _set("pro con") | {*_DATES, *_RATINGS}
_JOINED = re.compile(
    "({0})({0})".format("|".join(one for one in _KNOWN | _BUSINESS | _REPLY if len(one) > 3))
)


@lru_cache(4096)
def words(name: str) -> tuple[str, ...]:
    """Of "Review Text", "review_text", "reviewText" or "REVIEWTEXT"."""
    found = map(str.lower, re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", unicodedata.normalize("NFKC", name)))
    return tuple(word for one in found for word in _split(one))


def _split(word: str) -> tuple[str, ...]:
    return joined.groups() if word not in _KNOWN and (joined := _JOINED.fullmatch(word)) else (word,)


@lru_cache(4096)
def role(name: str) -> Role | None:
    if is_question(name):
        return "question"
    if is_reply(name):
        return "reply"
    own = _own_words(name)
    rest = set(own) - _BODY
    if own and not rest:
        return "body"
    if rest and rest <= _TITLE:
        return None if words(name)[-2:] in {(whose, "title") for whose in _CUSTOMERS} else "title"
    if rest & _FACTS:
        return None
    if rest & _SIDES:
        return "side"
    # "Food review" and "Comments on food", but not "Review source".
    is_on_something = bool(set(words(name)) & {"on", "about", "for", "comments", "remarks"})
    if len(own) > 1 and set(own if is_on_something else own[-1:]) & _REMARKS:
        return "topic"
    if _NOTES & _subject(name) and (_BUSINESS | _PREMISES) & (rest - _subject(name)):  # "Note to the host"
        return "topic"
    if re.fullmatch(r"(?i)q(uestion)?[ _]?\d\w*", name):
        return "question"
    return "loose" if own and own[-1] in _LOOSE and not rest & _THINGS else None


def _own_words(name: str) -> list[str]:
    """Less filler, and less the keys around a nested field unless they say whose or what it is."""
    *outer, inner = name.split(".")
    if outer and inner in _WRAPPERS:
        *outer, inner = outer
    telling = _THINGS | _PREMISES | _SIDES | _TITLE
    found = [word for word in words(".".join(outer)) if word in telling] + list(words(inner))
    return [word for word in found if word not in _FILLER]


def is_question(name: str) -> bool:
    said = words(_KEYS.sub("", name))
    is_sentence = len(name.split()) > 5 or (len(said) > 2 and said[0] in _ASKING)
    return "?" in name or (is_sentence and not set(said[:3]) & _REPLY)


def invites_words(name: str) -> bool:
    """Whether it asks for an opinion in one's own words, rather than a choice or a fact."""
    said = words(_KEYS.sub("", name))
    if set(said) & (_REMARKS | _OPENERS):
        return not asks_which(name)
    is_open = said[:1] == ("how",) or (said[:1] == ("what",) and said[2:3] == ("you",))
    return not is_closed(name) and (is_open or bool(set(said) & (_SIDES | _BODY)))


def asks_which(question: str) -> bool:
    return words(_KEYS.sub("", question))[:1] == ("which",)


def is_closed(question: str) -> bool:
    return bool(_CLOSED.match(_KEYS.sub("", question)))


def is_reply(name: str) -> bool:
    said = set(words(name))
    answers = said & (_RESPONSE | {"answer"}) and said & (_BUSINESS | _PREMISES | _set("review"))
    speaks = _subject(name) & _BUSINESS and said & _NOTES
    follows_up = said & _FOLLOW_UPS and said & _set("note")
    is_named_so = said & _REPLY or answers or speaks or follows_up or name.startswith("response.")
    return bool(is_named_so) and not is_question(name)


def is_other_party(name: str, names: Iterable[str]) -> bool:
    """Beside the buyer's own words, "Seller feedback" is by the seller. Otherwise it is on the seller."""
    if role(name) != "topic" or words(name)[0] not in _SPEAKERS:
        return False
    return any(role(one) == "body" for one in names) or bool(_CUSTOMERS.intersection(words(name)))


def is_title_of(name: str, topics: Iterable[str]) -> bool:
    """As "Service title" is of "Service comment". A product's title is its name."""
    said = words(name)
    is_title = bool(_TITLE.intersection(said[-1:])) and not is_of_a_thing(name)
    return is_title and any(words(topic)[:-1] == said[:-1] for topic in topics)


def _subject(name: str) -> set[str]:
    """Its words, less those that say what it is about or whom it is for."""
    return set(takewhile(lambda word: word not in ("on", "about", "to", "for"), words(name)))


def is_translation(name: str) -> bool:
    return bool(_TRANSLATED.intersection(words(name)))


def is_fact(name: str) -> bool:
    """Whether it names something about the reviewer or the product, such as an address."""
    said = words(name)
    return bool(set(said[-2:]) & _FACTS or (set(said) & _THINGS and not is_question(name)))


def is_known(name: str) -> bool:
    """Whether it is made of the words that headers are made of, and so is no review."""
    said = set(words(name))
    return bool(said - _FILLER) and said <= _KNOWN


def heading_of(name: str) -> str:
    """What the model is told of a column: nothing for a title or a body, else its name in plain words."""
    kind = role(name)
    if kind == "question" and is_question(name):
        return " ".join(_KEYS.sub("", name).replace("_", " ").split())[:MAX_HEADING_CHARACTERS]
    if kind not in ("side", "topic"):
        return ""
    said = [word for word in _own_words(name) if word not in _set("text content body")]
    return " ".join(name.split()) if " " in name else " ".join(said).capitalize()


def reading_order(name: str) -> int:
    """A title comes before its body, and both before what has a heading."""
    return 0 if role(name) == "title" else 2 if heading_of(name) else 1


def date_names(labels: Mapping[str, str]) -> list[str]:
    """The columns that may hold the review's day, the likeliest first. `labels` spell their names out."""
    ranks = {}
    for column in possible_dates(labels):
        said = set(words(labels[column]))
        if known := said.intersection(_DATES):
            is_other = bool(said & (_OTHER_DAYS | _THINGS)) or is_question(labels[column])
            is_plain = bool(said & _set("review")) or said == known
            is_of_remark = bool(said & _REMARKS or said.intersection(_RATINGS))
            ranks[column] = (is_other, not is_plain, not is_of_remark, _place(known, _DATES))
    return sorted(ranks, key=ranks.__getitem__)


def possible_dates(labels: Mapping[str, str]) -> list[str]:
    """Those whose names do not rule it out. Reviews get responses, but a survey's rows are such."""
    is_about_reviews = any(_set("review").intersection(words(label)) for label in labels.values())
    never = _NEVER_THE_DATE | _RESPONSE if is_about_reviews else _NEVER_THE_DATE
    return [one for one, label in labels.items() if not is_reply(label) and never.isdisjoint(words(label))]


def rating_names(labels: Mapping[str, str]) -> list[str]:
    """As `date_names`, for the reviewer's own rating of the whole."""
    ranks = {}
    for column, label in labels.items():
        said = set(words(label))
        known = said.intersection(_RATINGS + _THUMBS) or ({"rated"} if _SCALE.search(label) else set())
        against = said & _NEVER_THE_RATING - ({"number", "num", "count"} if said & _set("star") else set())
        if known and (is_question(label) or not (is_reply(label) or against)):
            is_partial = "overall" not in said and bool(
                set(_own_words(label)) - known - _REVIEWERS - _WRAPPERS
            )
            ranks[column] = (
                is_thumb(label),
                is_partial,
                not said & _REVIEWERS,
                _place(known, _RATINGS + _THUMBS),
            )
    return sorted(ranks, key=ranks.__getitem__)


def is_thumb(name: str) -> bool:
    return not set(words(name)).intersection(_RATINGS) and not _SCALE.search(name)


def is_of_a_thing(name: str) -> bool:
    return bool(set(words(name)) & (_THINGS | _PREMISES | {"total"}))


def is_reviewers(name: str) -> bool:
    return bool(set(words(name)) & (_REVIEWERS - {"overall"}))


def _place(found: Iterable[str], ordered: tuple[str, ...]) -> int:
    return min(map(ordered.index, found))
