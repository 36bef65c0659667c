import http.client
import json
import os
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager

import pytest


class Server:
    """`aspectlite serve` in a process of its own."""

    def __init__(self, process, folder):
        self.process, self.folder = process, folder
        self.url = process.stdout.readline().split()[2]

    def connect(self):
        return http.client.HTTPConnection(self.url.removeprefix("http://"))

    def post(self, path, body, **headers):
        connection = self.connect()
        connection.request("POST", path, body, headers)
        response = connection.getresponse()
        return response.status, json.load(response)

    def call(self, action, **fields):
        return self.post(f"/app/{action}", json.dumps(fields))[1]

    def finish(self, step, **chosen):
        """Runs a step to its end, and gives what it has to say."""
        state = self.call("start", step=step, chosen=chosen)
        while state["tasks"][step]["isRunning"]:
            time.sleep(0.05)
            state = self.call("state")
        return state["tasks"][step]


@contextmanager
def serving(folder, *options, **environment):
    command = [
        sys.executable,
        "-c",
        "from aspectlite.cli import main; main()",
        "serve",
        folder,
        "--port",
        "0",
    ]
    options = options if "BROWSER" in environment else (*options, "--no-browser")
    with subprocess.Popen(
        [*command, *options], stdout=subprocess.PIPE, text=True, env=os.environ | environment
    ) as process:
        try:
            yield Server(process, folder)
        finally:
            process.kill()


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """For tests that keep nothing in the folder."""
    with serving(tmp_path_factory.mktemp("served") / "reviews") as running:
        yield running


@pytest.fixture
def serve(tmp_path):
    with ExitStack() as stack:
        yield lambda *options, **environment: stack.enter_context(
            serving(tmp_path / "job", *options, **environment)
        )
