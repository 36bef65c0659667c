import io
import json
import os
import shutil

# Set before anything imports boto3 or onnxruntime: no test may reach AWS or send telemetry.
for name in [name for name in os.environ if name.startswith("AWS_")]:
    del os.environ[name]
os.environ.update(
    AWS_ENDPOINT_URL="refused://in-tests",  # no client, here or in a child process, can send to this
    AWS_CONFIG_FILE=os.devnull,
    AWS_SHARED_CREDENTIALS_FILE=os.devnull,
    AWS_ACCESS_KEY_ID="test",
    AWS_SECRET_ACCESS_KEY="test",
    AWS_DEFAULT_REGION="us-east-1",
    AWS_EC2_METADATA_DISABLED="true",
    SAM_CLI_TELEMETRY="0",
    ORT_DISABLE_TELEMETRY="1",
)

from pathlib import Path  # noqa: E402
from urllib.parse import urlsplit  # noqa: E402

import pytest  # noqa: E402
from botocore.httpsession import URLLib3Session  # noqa: E402
from hypothesis import settings  # noqa: E402

# moto intercepts only the boto3 sessions that are made after its import.
from moto import mock_aws  # noqa: E402

from aspectlite import Analyzer  # noqa: E402

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")


def send_to_loopback_only(session, request, send=URLLib3Session.send):
    """moto answers before this is reached. The failure is no Exception, so no retry or handler hides it."""
    if urlsplit(request.url).hostname != "127.0.0.1":
        pytest.fail(f"A request got past moto: {request.url}")
    return send(session, request)


URLLib3Session.send = send_to_loopback_only


@pytest.fixture
def moto(monkeypatch):
    monkeypatch.delenv("AWS_ENDPOINT_URL")  # moto knows a service by its real address
    with mock_aws(config={"core": {"reset_boto3_session": False}}):
        yield


@pytest.fixture(scope="session")
def analyzer():
    return Analyzer()


@pytest.fixture(scope="session")
def shared():
    """Other people's data and the starting checkpoint, which lie beside the checkout if anywhere."""
    folder = Path(__file__).parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("../shared is absent")
    return folder


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    """A one-pass model folder with random weights: quick, with the whole contract and no right answers."""
    import torch

    from aspectlite.export.network import Network
    from aspectlite.export.one_pass import OnePassModel
    from aspectlite.models.architecture import Architecture
    from aspectlite.models.folder import DEFAULT_MODEL, TOKENIZER, ModelFolder

    vocabulary = ModelFolder.open(DEFAULT_MODEL).manifest.settings["architecture"]["vocab_size"]
    shape = Architecture(
        vocabulary, hidden_size=16, intermediate_size=32, num_hidden_layers=1, num_attention_heads=2
    )
    torch.manual_seed(0)
    weights = {name: tensor.numpy() for name, tensor in Network(shape).state_dict().items()}
    model = OnePassModel(weights, shape, (DEFAULT_MODEL / TOKENIZER).read_text(encoding="utf-8"))
    return model.export(tmp_path_factory.mktemp("tiny"), "tiny").path


@pytest.fixture
def stack(moto, monkeypatch, tmp_path, tiny_model):
    """Every test that uses it also shows that the function's AWS calls are ones its policy allows."""
    from tests import template
    from tests.stack import Stack

    (tmp_path / "lambda").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "lambda"))
    running = Stack(monkeypatch)
    running.publish(tiny_model)
    yield running
    assert [used for used in running.permissions if not template.allows(*used)] == []


@pytest.fixture
def logs(monkeypatch):
    """Gives the function's log lines so far."""
    from handler.telemetry import logger

    stream = io.StringIO()
    monkeypatch.setattr(logger.registered_handler, "stream", stream)
    return lambda: [json.loads(line) for line in stream.getvalue().splitlines()]


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        # Without a chromium on the PATH, Playwright takes its own.
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-quic"])


@pytest.fixture
def page(browser):
    """Fails the test if the page has an error, opens a dialog or asks for anything off this machine."""
    opened, faults = browser.new_page(viewport={"width": 1280, "height": 900}), []

    def keep_local(route):
        if route.request.url.startswith(("file:", "http://127.0.0.1:")):
            route.continue_()
        else:
            faults.append(route.request.url)
            route.abort()

    opened.route("**", keep_local)
    opened.on("pageerror", lambda error: faults.append(error))
    opened.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    yield opened
    opened.close()
    assert faults == []
