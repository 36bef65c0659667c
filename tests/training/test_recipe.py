"""The whole recipe at toy size, from the public backbone to a model folder."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

from aspectlite import Analyzer
from aspectlite.training import own_rows

SETTINGS = """
name = "toy"
seed = 1
gated_layers = [1]
held_out_lists = ["held"]
export = { presence_shift = 0, gated_layers = [1], gate_loss = 0.01 }
vocabulary = { commonest = 2000, min_count = 2 }
dev = { sets = ["shop", "real_terms"], reviews_per_set = 20 }
categories = { shop = [{ match = "cost.*", names = ["price", "cost"] }] }

[teacher]
backbone = "cross-encoder/nli-deberta-v3-xsmall"
layers = 2
epochs = 1
schedule = { learning_rate = 1e-4, batch_tokens = 512, dropout = 0.1 }
mix = { shop = 1, real_terms = 1, written_kinds = 0.01 }

[student]
backbone = "cross-encoder/nli-deberta-v3-xsmall"
layers = 2
epochs = 2
pool_reviews = 10
schedule = { learning_rate = 3e-4, batch_tokens = 256 }

[refine]
epochs = 3
teacher_share = 0.25
strangers = { asked = 2, kept = 1, sure = 0.95 }
start_share = 0.1
presence_shift = 0.5
schedule = { learning_rate = 3e-4, batch_tokens = 64, frozen_layers = 1 }
mix = { shop = 1, real_terms = 1 }

[explain]
epochs = 1
strangers = 1
schedule = { learning_rate = 1e-5, batch_tokens = 256, frozen_layers = 1 }
mix = { shop = 1, written_kinds = 0.01 }

[[lists]]
name = "only"
own_rows = []
absent = 1
invented = 10
times = { others = 3 }
misspelt = { written_kinds = 0.01 }
first_share = 0.1
schedule = { learning_rate = 3e-4, batch_tokens = 128 }
mix = { shop = 1 }
"""
LIST = [
    {"name": "price", "other_names": ["cost"], "description": "what it costs"},
    {"name": "smell", "other_names": ["odour"], "description": "how it smells"},
]
CODES = [("It cost a fortune.", "negative"), ("What a bargain!", "positive")]


def write(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))


def test_the_recipe_makes_a_model_that_has_learnt_its_data(tmp_path):
    marked = (Path(own_rows.__file__).parent / "rows" / "terms.jsonl").read_bytes().splitlines()
    marked = [json.loads(line) for line in marked[:50]]
    write(tmp_path / "pool" / "all.jsonl", ({"id": row["id"], "text": row["text"]} for row in marked))
    for split, rows in ("train", marked[:30]), ("dev", marked[30:]):
        write(
            tmp_path / "terms" / f"{split}.jsonl", ({"id": row["id"], "terms": row["terms"]} for row in rows)
        )
        write(
            tmp_path / "open" / "shop" / f"{split}.jsonl",
            (
                {
                    "id": f"{split}{n}",
                    "text": f"{text} Order {split} {n}.",
                    "categories": [{"category": "costs", "label": label}],
                }
                for n in range(len(rows))
                for text, label in CODES
            ),
        )
    listed = [
        {
            "id": f"{batch}{n}{label}",
            "text": f"{text} Order {n}.",
            "list": batch,
            "labels": {"price": label},
            "evidence": {},
        }
        for batch in ("held", "trained")
        for n in range(10)
        for text, label in CODES
    ]
    write(tmp_path / "lists" / "shop.jsonl", listed)
    write(tmp_path / "lists" / "lists.json", [{"held": LIST, "trained": LIST}])
    shutil.copy(Path(__file__).parents[2] / "data" / "forms.toml", tmp_path)
    (tmp_path / "recipe.toml").write_text(SETTINGS)

    script = Path(__file__).parents[2] / "scripts" / "rebuild-model"
    options = ["--data", tmp_path, "--settings", tmp_path / "recipe.toml", "--output", tmp_path / "model"]
    subprocess.run([sys.executable, script, *options], check=True)

    analyzer = Analyzer(tmp_path / "model")
    shape = analyzer.model.settings["architecture"]
    assert (shape["num_hidden_layers"], shape["gated_layers"]) == (2, [1])
    assert 2000 < shape["vocab_size"] < 20_000
    assert [analyzer.score(f"{text} Order 99.", ["price"]).aspects[0].label for text, _ in CODES] == [
        "negative",
        "positive",
    ]
    loud, quiet = (analyzer.score(case("What a bargain!"), ["price"]) for case in (str.upper, str.lower))
    assert loud.aspects[0].scores == quiet.aspects[0].scores
    assert analyzer.model.settings["sentiment_temperature"] != 1
