"""The routes under /app, which only the page calls. Each passes its arguments on to the workspace."""

from collections.abc import Awaitable, Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, get_args

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from aspectlite.aspects import Aspect
from aspectlite.errors import InputError
from aspectlite.files.aspect_lists import parse_aspect_text
from aspectlite.files.records import to_json
from aspectlite.report.report import check_ending
from aspectlite.results import Label
from aspectlite.service.routes import parse_body
from aspectlite.web import views
from aspectlite.web.calls import body_of, chunks_of, while_wanted
from aspectlite.web.views import Json
from aspectlite.workspace.reading import Chosen
from aspectlite.workspace.reporting import Drawn, View
from aspectlite.workspace.workspace import Step, Workspace


class Api:
    """Each action takes the fields of a JSON body. One that returns nothing is answered with the state."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._folder = workspace.folder

    def routes(self) -> list[Route]:
        actions: list[Callable[..., Json | None]] = [
            *(self.state, self.preview, self.remove_export, self.add_aspects, self.change_aspect),
            *(self.start, self.cancel, self.set_view, self.reviews, self.queue),
            *(self.correct, self.answer, self.draw_more),
        ]
        return [
            *(Route(f"/{action.__name__}", self._endpoint(action), methods=["POST"]) for action in actions),
            Route("/upload", _answering(self._upload), methods=["POST"]),
            Route("/try", _answering(self._try), methods=["POST"]),
            Route("/report", _answering(self._report)),
            Route("/report.{ending}", _answering(self._download)),
        ]

    def state(self) -> None:
        pass

    def preview(self, chosen: Json) -> Json:
        self._workspace.forget_examples()  # the exports or their columns have changed
        return views.preview(self._workspace, Chosen(**chosen))

    def remove_export(self, name: str) -> None:
        self._folder.remove(name)

    def add_aspects(self, text: str) -> None:
        self._folder.add_aspects(self._workspace.analyzer.check(_typed_aspects(text)))

    def change_aspect(self, name: str, changes: dict[str, str] | None) -> None:
        self._workspace.analyzer.check([{"name": name} | changes] if changes else [])
        self._folder.change_aspect(name, changes)

    def start(self, step: Step, chosen: Json) -> None:
        self._workspace.start(step, Chosen(**chosen))

    def cancel(self, step: Step) -> None:
        if task := self._workspace.tasks.get(step):
            task.is_cancelled = task.is_running

    def set_view(self, view: Json) -> None:
        self._workspace.reporting.view = View(**view)

    def reviews(self, figure: str, start: int) -> Json:
        return views.behind(self._workspace, figure, start)

    def queue(self) -> Json:
        return views.queue(self._workspace.reporting.checking())

    def correct(self, key: str, aspect: str, label: str | None, was: str | None) -> Json:
        self._workspace.change_checks(
            lambda now: now.with_correction(key, aspect, _label(label), _label(was))
        )
        return views.counts(self._workspace.reporting.checking())

    def answer(self, key: str, labels: dict[str, str | None]) -> Json:
        given = {aspect: _label(label) for aspect, label in labels.items()}
        self._workspace.change_checks(lambda now: now.with_answer(key, given))
        return views.counts(self._workspace.reporting.checking())

    def draw_more(self) -> Json:
        self._workspace.change_checks(lambda now: now.with_more_drawn())
        return self.queue()

    def _endpoint(self, action: Callable[..., Json | None]) -> Callable[[Request], Awaitable[Response]]:
        async def call(request: Request) -> Response:
            fields = await _fields(request)
            return _json(await run_in_threadpool(lambda: action(**fields) or views.state(self._workspace)))

        return _answering(call)

    async def _upload(self, request: Request) -> Response:
        advice = "Pack it as .zip or .gz, or copy it into the folder “new” yourself."
        with self._folder.receiving(request.query_params.get("name", "")) as draft, draft.open("wb") as file:
            async for chunk in chunks_of(request, views.MAX_UPLOAD_BYTES, advice):
                file.write(chunk)
        return _json(await run_in_threadpool(views.state, self._workspace))

    async def _try(self, request: Request) -> Response:
        fields = await _fields(request)

        def score(deadline: float) -> Json:
            aspects, analyzer = _typed_aspects(fields["aspects"]), self._workspace.analyzer
            [result] = analyzer.score_many([fields["text"]], aspects, deadline=deadline)
            if result.error:
                raise InputError(result.error.code, result.error.message)
            return views.tried(analyzer, fields["text"], aspects, result)

        return _json(await while_wanted(request, score))

    async def _report(self, request: Request) -> Response:
        return HTMLResponse(self._drawn().page.encode(errors="replace"))

    async def _download(self, request: Request) -> Response:
        check_ending(name := Path(f"report.{request.path_params['ending']}"))

        def saved() -> bytes:
            with TemporaryDirectory() as scratch:
                self._drawn().report.save(Path(scratch, name))
                return Path(scratch, name).read_bytes()

        headers = {"Content-Disposition": f"attachment; filename=report{name.suffix}"}
        return Response(
            await run_in_threadpool(saved), headers=headers, media_type="application/octet-stream"
        )

    def _drawn(self) -> Drawn:
        if not (drawn := self._workspace.reporting.drawn):
            raise InputError("not_found", "There is no report yet.")
        return drawn


def _answering(
    endpoint: Callable[[Request], Awaitable[Response]],
) -> Callable[[Request], Awaitable[Response]]:
    async def answer(request: Request) -> Response:
        try:
            return await endpoint(request)
        except Exception as error:
            return _json({"error": views.fault(error)}, 400 if isinstance(error, InputError) else 500)

    return answer


async def _fields(request: Request) -> Json:
    if not isinstance(fields := parse_body(await body_of(request)), dict):
        raise InputError("wrong_type", "The body must be an object.")
    return fields


def _json(value: Json, status: int = 200) -> Response:
    return Response(to_json(value), status, media_type="application/json")


def _typed_aspects(text: str) -> list[Aspect]:
    return parse_aspect_text(text, "In the aspects") if text.strip(",; \t\r\n") else []


def _label(value: Any) -> Label | None:
    if value not in (None, *get_args(Label)):
        raise InputError("wrong_type", f"A label is one of {', '.join(get_args(Label))}.")
    label: Label | None = value
    return label
