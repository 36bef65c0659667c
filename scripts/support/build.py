"""Builds the function and its layers with `sam build`, when their sources have changed."""

from pathlib import Path

from scripts.support.tools import ROOT, TOOLS, digest, refresh, sam


def sources() -> list[Path]:
    patterns = ["template.yaml", "handler/*.py", "handler/Makefile", "layers/**/*.py", "layers/*/Makefile"]
    return [file for pattern in [*patterns, "layers/runtime/*.txt"] for file in ROOT.glob(pattern)]


def build(architecture: str = "x86_64") -> Path:
    """The folder that holds the built template, Function, RuntimeLayer and LibraryLayer."""
    folder = TOOLS / f"build-{architecture}"

    def make() -> None:
        sam(
            *("build", "--parallel", "--build-dir", folder),
            # The cache spares the runtime layer, which seldom changes and takes longest.
            *("--cached", "--cache-dir", TOOLS / f"cache-{architecture}"),
            *("--parameter-overrides", f"Architecture={architecture}"),
            ARCHITECTURE=architecture,
        )

    refresh(folder, digest(sources()), make)
    return folder
