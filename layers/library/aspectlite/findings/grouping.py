"""Groups texts by what they say."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.cluster.hierarchy import linkage

from aspectlite.findings.encoder import Vectors, unit
from aspectlite.findings.terms import words_of

_MOST_COMPARED = 3_000  # each with each, which takes the square of it in time and memory
_MOST_GROUPS = 80
_STRETCH = 1.35
_LARGE = 10
_SAME = 0.77  # the cosine between two centres


class Group(NamedTuple):
    members: list[int]  # places among the texts, the most typical first
    centre: Vectors


def group(
    texts: Sequence[str],
    encode: Callable[[Sequence[str]], Vectors],
    *,
    alike: float,
    fewest: int,
    most_encoded: int | None = None,
) -> list[Group]:
    """Groups of at least `fewest` texts, the largest first. A text is in one at most.

    Groups are found whose texts have a mean cosine of `alike` or more; unlike k-means, that needs no number
    of groups and forces nothing into one. Then each text goes to the nearest, if it is near enough. Only
    `most_encoded` different texts are encoded: the commonest, then the first.
    """
    counts = Counter(texts)
    if len(texts) < fewest:
        return []
    distinct = [text for text, _ in counts.most_common()]
    vectors = encode(encoded := distinct[:most_encoded])
    weights = np.array([counts[text] for text in encoded], np.float32)
    found = sorted(_branches(vectors[:_MOST_COMPARED], alike), key=lambda some: -weights[some].sum())[
        :_MOST_GROUPS
    ]
    if not (found := [some for some in found if weights[some].sum() >= fewest]):
        return []
    # The root, so that one phrase that hundreds repeat is not the whole of its group.
    centres = _distinct([np.sqrt(weights[some]) @ vectors[some] for some in found])
    nearness = vectors @ centres.T
    if rest := distinct[len(encoded) :]:
        guessed = _by_their_words(encoded[:_MOST_COMPARED], nearness[:_MOST_COMPARED], rest)
        nearness = np.vstack([nearness, guessed])
    nearest = dict(
        zip(distinct, zip(nearness.argmax(axis=1), nearness.max(axis=1), strict=True), strict=True)
    )

    groups = [Group([], centre) for centre in centres]
    for place in sorted(range(len(texts)), key=lambda place: -nearest[texts[place]][1]):
        index, cosine = nearest[texts[place]]
        # Texts that are `alike` one another are its root from their centre. Those at the rim are less.
        if cosine >= alike**0.5 - 0.07:
            groups[index].members.append(place)
    return sorted((one for one in groups if len(one.members) >= fewest), key=lambda one: -len(one.members))


def _branches(vectors: Vectors, alike: float) -> Iterator[list[int]]:
    """The largest branches of Ward's tree whose halves are alike, and not two large groups side by side."""
    count = len(vectors)
    merges = linkage(vectors, "ward")[:, :2].astype(int).tolist() if count > 1 else []
    members, sums = [[place] for place in range(count)], list(vectors)
    for one, other in merges:
        members.append(members[one] + members[other])
        sums.append(sums[one] + sums[other])

    waiting = [len(members) - 1]
    while waiting:
        node = waiting.pop()
        if node >= count:
            one, other = halves = merges[node - count]
            sizes = len(members[one]), len(members[other])
            are_apart = sums[one] @ sums[other] < alike * sizes[0] * sizes[1]
            are_large = min(sizes) >= max(_LARGE, count / 60)
            if are_apart or (are_large and unit(sums[one]) @ unit(sums[other]) < _SAME):
                waiting += halves
                continue
        yield members[node]


def _distinct(sums: list[Vectors]) -> Vectors:
    """The groups' centres. The tree may have parted one group early, so those that nearly meet are joined."""
    kept = sums[:1]
    for one in sums[1:]:
        cosines = unit(np.array(kept)) @ unit(one)
        if cosines.max() >= _SAME:
            kept[cosines.argmax()] = kept[cosines.argmax()] + one
        else:
            kept.append(one)
    return unit(np.array(kept))


def _by_their_words(known: list[str], answers: NDArray[np.float32], others: list[str]) -> NDArray[np.float64]:
    """The answers for the others, by ridge regression on their words, which costs next to nothing."""
    examples, mean = _bags(known), answers.mean(axis=0)
    kernel = (examples @ examples.T).toarray() + 0.1 * np.eye(len(known))
    guesses = _bags(others) @ (examples.T @ np.linalg.solve(kernel, answers))
    # Regression draws all towards the mean. Without this, a third of a group's members would be lost.
    return np.asarray(mean + _STRETCH * (guesses - mean))


def _bags(texts: list[str]) -> sparse.csr_array:
    width = 2**16
    rows, columns, values = [], [], []
    for row, words in enumerate(map(words_of, texts)):
        # A word's start stands in for its stem.
        features = {*words, *(word[:4] for word in words), *map(" ".join, pairwise(words))}
        for feature in features:
            rows.append(row)
            columns.append(crc32(feature.encode(errors="replace")) % width)
            values.append(len(features) ** -0.5)
    return sparse.csr_array((values, (rows, columns)), shape=(len(texts), width))
