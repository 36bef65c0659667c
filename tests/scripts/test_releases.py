"""The template and the Makefiles, under the real SAM tools."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

from scripts.support.tools import ROOT, environment, sam
from tests import template

UPLOADS = {name: f"s3://uploads/{name}" for name in ("Function", "RuntimeLayer", "LibraryLayer")}
PARAMETERS = {"ModelVersion": "0" * 12}
CHANGES = {
    "ModelVersion": "0" * 11 + "1",
    "ModelBucketName": "mine",
    "ModelPrefix": "other",
    "MemorySize": "3538",
    "Architecture": "arm64",
    "SnapStart": "true",
    "Release": "1",  # which scripts/deploy changes with any other parameter
}


def test_each_change_publishes_a_version_and_no_change_publishes_none():
    source = template.PATH.read_text()
    variants = [(source, UPLOADS, PARAMETERS)] * 2
    variants += [(source, UPLOADS | {name: "s3://uploads/changed"}, PARAMETERS) for name in UPLOADS]
    variants += [(source, UPLOADS, PARAMETERS | {name: value}) for name, value in CHANGES.items()]
    variants.append((source.replace("Timeout: 300", "Timeout: 200"), UPLOADS, PARAMETERS))
    command = [environment("sam") / "bin/python", "-P", Path(__file__).with_name("translate.py")]
    done = subprocess.run(command, input=json.dumps(variants).encode(), stdout=subprocess.PIPE, check=True)
    first, *others = json.loads(done.stdout)
    assert others[0] == first
    assert len(set(others)) == len(others)


def test_those_are_all_the_parameters_that_the_function_uses():
    source = template.PATH.read_text()
    parameters = re.findall(r"^  (\w+):\n    Type: (?:String|Number)$", source, re.MULTILINE)
    function = source[source.index("      CodeUri:") : source.index("      Events:")]
    assert {name for name in parameters if re.search(rf"(Ref |\$\{{){name}\b", function)} == {
        *CHANGES,
        "Empty",
    }


def test_the_template_is_valid():
    sam("validate")  # it ends the test if sam fails
    sam("validate", "--lint")


def test_a_space_in_the_checkouts_path_does_no_harm(tmp_path):
    checkout = tmp_path / "my checkout"
    shutil.copytree(ROOT / "handler", checkout / "handler")
    for layer in ("runtime", "library"):
        (checkout / layer / "aspectlite").mkdir(parents=True)
        shutil.copy(ROOT / "layers" / layer / "Makefile", checkout / layer)
    (checkout / "library/aspectlite/any.py").touch()
    # In place of pip, which would take long, this makes the folder that pip would fill.
    python = checkout / "python"
    python.write_text(f'#!/bin/sh\nmkdir -p "$ARTIFACTS_DIR/python"\n[ $2 = pip ] || "{sys.executable}" "$@"')
    python.chmod(0o755)
    for folder, target in ("handler", "Function"), ("runtime", "RuntimeLayer"), ("library", "LibraryLayer"):
        settings = [f"PYTHON={python}", f"ARTIFACTS_DIR={checkout / target}"]
        subprocess.run(["make", "-s", "-C", checkout / folder, f"build-{target}", *settings], check=True)
    assert list(checkout.glob("LibraryLayer/python/aspectlite/__pycache__/any.*.pyc"))


def test_the_deploy_script_can_use_credentials_from_aws_login():
    code = "from botocore import compat, credentials; assert compat.HAS_CRT and credentials.LoginProvider"
    subprocess.run([environment("sam") / "bin/python", "-c", code], check=True)
    shown = subprocess.run([ROOT / "scripts/deploy", "--help"], stdout=subprocess.PIPE, check=True)
    assert b"--profile" in shown.stdout
