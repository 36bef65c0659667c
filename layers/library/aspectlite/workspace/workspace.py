"""The whole job over one folder. Each step is what a command does, with the folder's files as its options."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from functools import cache, partial
from pathlib import Path
from threading import Lock
from typing import Literal

from aspectlite.analyzer import Analyzer
from aspectlite.aspects import Aspect
from aspectlite.errors import InputError, ModelError
from aspectlite.evaluation.agreement import one_for_each_text
from aspectlite.evaluation.label_files import read_label_file
from aspectlite.files.reviews import ReviewFile
from aspectlite.files.scored import open_scored
from aspectlite.files.stamps import Stamp
from aspectlite.findings.checks import Check
from aspectlite.findings.encoder import encoder_if_any
from aspectlite.findings.figures import Figure
from aspectlite.findings.find import Opinion
from aspectlite.findings.reader import Reader
from aspectlite.findings.topics import readable, seeded_sample, suggest_topics
from aspectlite.models.folder import MANIFEST, ModelFolder
from aspectlite.runs.to_file import score_to_file
from aspectlite.teaching.teacher import Teaching, teach
from aspectlite.text.words import name_key
from aspectlite.workspace.checking import Checking
from aspectlite.workspace.examples import REVIEWS_SEARCHED, find_examples
from aspectlite.workspace.folder import Folder, watched
from aspectlite.workspace.reading import Chosen, open_exports
from aspectlite.workspace.reporting import Reporting
from aspectlite.workspace.tasks import Task

Step = Literal["suggest", "examples", "score", "report", "teach"]

_WRITE_RESULTS: tuple[Step, ...] = ("score", "teach")
_REVIEWS_FOR_TOPICS = 2_000
_TOPICS = 12


class Workspace:
    """Any number of threads may use it. `link` gives the address of the reviews behind a figure."""

    def __init__(
        self,
        path: Path,
        model: ModelFolder,
        link: Callable[[Figure], str],
        *,
        encoder: Path | None = None,
        threads: int | None = None,
    ) -> None:
        self.folder = Folder(path)
        self.reporting = Reporting(self.folder, link)
        self.tasks: dict[Step, Task] = {}
        self.teaching: Teaching | None = None
        self.untaught = Analyzer(model, threads=threads)
        self._threads = threads
        self._starting = Lock()
        self._reader = cache(lambda: Reader(self.untaught, encoder_if_any(encoder, lambda note: None)))
        self._taught = watched(self.folder.model / MANIFEST, self._open_taught, (None, None))
        self._examples: dict[object, list[Opinion]] = {}

    def _open_taught(self, manifest: Path) -> tuple[Analyzer | None, str | None]:
        try:
            taught = Analyzer(manifest.parent, threads=self._threads)
        except ModelError:
            return None, "The taught model is damaged, and is not used. Press Teach to make it again."
        if taught.model.base_version != self.untaught.model.base_version:
            return (
                None,
                "The lessons were taught to another model, and are not used. Press Teach to renew them.",
            )
        return taught, None

    @property
    def analyzer(self) -> Analyzer:
        """The folder's own model, once it has one."""
        return self._taught()[0] or self.untaught

    @property
    def model_fault(self) -> str | None:
        return self._taught()[1]

    @property
    def needs_scoring(self) -> bool:
        """Whether the results lack an export, or an aspect as it would now be answered."""
        stamp, _ = self.folder.recorded()
        wanted = Stamp.of(self.analyzer.model, self.folder.aspects()).fingerprints
        is_behind = self.folder.results.exists() and (not stamp or stamp.fingerprints != wanted)
        return bool(wanted) and (is_behind or bool(self.folder.waiting()))

    def exports(self, chosen: Chosen, paths: Sequence[Path]) -> AbstractContextManager[ReviewFile]:
        return open_exports(paths, chosen, self.folder.recorded()[1])

    def examples(self, aspect: Aspect) -> list[Opinion] | None:
        """None until they have been looked for."""
        return self._examples.get(self.analyzer.model.fingerprint(aspect))

    def forget_examples(self) -> None:
        self._examples = {}

    def change_checks(self, change: Callable[[Checking], list[Check]]) -> None:
        """Returns once the change is on the disk."""
        with self.folder.locked():
            checking, listed = self.reporting.checking(), {aspect.name for aspect in self.folder.aspects()}
            if (
                listed and checking.reviews.aspects.keys() - listed
            ):  # the label would go to a name that is gone
                raise InputError(
                    "not_ready", "An aspect was renamed or dropped. Score the reviews again first."
                )
            self.folder.write_checks(change(checking))

    def start(self, step: Step, chosen: Chosen) -> None:
        """A step that is running already just goes on."""
        work: dict[Step, Callable[[Task], None]] = {
            "suggest": partial(self._suggest, chosen),
            "examples": partial(self._find_examples, chosen),
            "score": partial(self._score, chosen),
            "report": partial(self.reporting.draw, reader=self._reader),
            "teach": self._teach,
        }
        with self._starting:
            running = {name for name, task in self.tasks.items() if task.is_running}
            if step in _WRITE_RESULTS and running & set(_WRITE_RESULTS) - {step}:
                raise InputError("busy", "The results are being scored. Wait for that, or cancel it.")
            if step not in running:
                self.tasks[step] = Task(work[step])

    def _sample(self, chosen: Chosen, size: int) -> Sequence[object]:
        """Of the waiting exports, or else of the results."""
        if waiting := self.folder.waiting():
            with self.exports(chosen, waiting) as file:
                return seeded_sample((row.review for row in file), size)[0]
        if not self.folder.results.exists():
            raise InputError("no_reviews", "There are no reviews yet. Add an export first.")
        with open_scored(self.folder.results) as scored:
            return seeded_sample((row.review for row in scored), size)[0]

    def _suggest(self, chosen: Chosen, task: Task) -> None:
        task.begin("Looking for what the reviews talk about")
        topics = suggest_topics(
            self._sample(chosen, _REVIEWS_FOR_TOPICS), self._reader(), _TOPICS, task.advance
        )
        listed = {name_key(aspect.name) for aspect in self.folder.aspects()}
        new = [topic.aspect for topic in topics if name_key(topic.aspect.name) not in listed]
        self.folder.add_aspects(new)
        task.notes.append(f"Read {topics.read:,} reviews. Aspects added: {len(new)}.")

    def _find_examples(self, chosen: Chosen, task: Task) -> None:
        task.begin("Looking for matching reviews")
        analyzer, found = self.analyzer, self._examples

        def give(aspect: Aspect, examples: list[Opinion]) -> None:
            found[analyzer.model.fingerprint(aspect)] = examples

        reviews = readable(self._sample(chosen, REVIEWS_SEARCHED), Reader(analyzer, None))
        wanted = [aspect for aspect in self.folder.aspects() if self.examples(aspect) is None]
        find_examples(analyzer, reviews, wanted, give, task.advance)

    def _score(self, chosen: Chosen, task: Task) -> None:
        task.begin("Scoring")
        waiting = self.folder.waiting()
        if waiting and self.folder.results.exists():
            with suppress(InputError):  # the report will tell of it
                self.reporting.expect_news()
        with self.exports(chosen, waiting) if waiting else nullcontext() as reviews:
            self._update_results(reviews, task)
        self.folder.file_away(waiting)

    def _teach(self, task: Task) -> None:
        """Always from the untaught model and all the checks, so that no label counts twice."""
        task.begin("Teaching")
        self.teaching, aspects = None, self._aspects()
        if not any(check.labels for check in self.folder.checks()):
            raise InputError("too_few_labels", "Nothing has been checked yet. Work through the queue first.")
        rows = read_label_file(self.folder.checks_file, task.notes.append)
        reviews, contradictions = one_for_each_text([row.narrowed(aspects) for row in rows])
        task.notes += contradictions
        self.teaching = teach(
            self.untaught.folder,
            reviews,
            self.folder.model,
            name=f"{self.folder.path.name}-taught",
            overwrite=True,
            threads=self._threads,
            progress=task.advance,
        )
        task.begin("Scoring the taught aspects again")
        self._update_results(None, task)

    def _update_results(self, reviews: ReviewFile | None, task: Task) -> None:
        results = self.folder.results
        tally = score_to_file(
            self.analyzer,
            reviews,
            results,
            self._aspects(),
            add=True,
            only_listed=True,
            progress=task.advance,
        )
        if reviews:
            task.notes += tally.lines()

    def _aspects(self) -> list[Aspect]:
        if not (aspects := self.folder.aspects()):
            raise InputError("missing_field", "There are no aspects yet. Add some first.")
        return aspects
