"""Sample exports of other people's layouts, with no option but the aspects."""

import json

from click.testing import CliRunner

from aspectlite.cli import main
from aspectlite.files.facets import Candidates, Choices
from aspectlite.files.ratings import as_text
from aspectlite.files.scored import open_scored


def test_every_shared_export(shared, analyzer, monkeypatch, tmp_path):
    monkeypatch.setattr("aspectlite.cli.score.Analyzer", lambda model, threads: analyzer)
    folder = shared / "data/exports"
    for case in json.loads((folder / "cases.json").read_text()):
        for output in (tmp_path / "out.csv", tmp_path / "out.jsonl"):
            options = ["--aspects", ",".join(case["aspects"]), "--output", str(output)]
            run = CliRunner().invoke(main, ["score", str(folder / case["file"]), *options])
            assert f"Scored {case['reviews']} reviews." in run.stderr, case["file"]
            with open_scored(output) as file:
                rows = [row for row in file if not row.is_wordless]
            labels = [{one.aspect: one.label for one in row.result.aspects} for row in rows]
            found = [one | {"label": labels[one["review"]][one["aspect"]]} for one in case["expect"]]
            assert found == case["expect"], case["file"]
            candidates = Candidates(file.columns, Choices())
            cells = {name: [as_text(row.values.get(name)) for row in rows] for name in candidates.names}
            taken = candidates.ratings(cells).name, candidates.dates(cells).name
            assert taken == (case["rating_column"], case["date_column"])
