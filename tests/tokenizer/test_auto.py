import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from aspectlite.tokenizer import AutoTokenizer
from tests.tokenizer.samples import REVIEWS, copy_files, edit_json, folder_of


@pytest.fixture(scope="module")
def bert():
    return AutoTokenizer.from_pretrained(folder_of("bert"))


def test_eight_threads_mixing_settings_give_the_ids_of_a_serial_run():
    def call(tokenizer, i):
        settings = [
            {},
            {"text_pair": "soup", "truncation": "only_first", "max_length": 8 + i % 89},
            {"text_pair": REVIEWS[0], "truncation": True, "max_length": 12},
            {"padding": "max_length", "truncation": True, "max_length": 64, "padding_side": "left"},
            {"split_special_tokens": True},
        ]
        return tokenizer(REVIEWS[i % len(REVIEWS)], **settings[i % len(settings)])["input_ids"]

    serial, shared = (AutoTokenizer.from_pretrained(folder_of("bert")) for _ in range(2))
    with ThreadPoolExecutor(8) as pool:
        threaded = list(pool.map(lambda i: call(shared, i), range(1600)))
    assert threaded == [call(serial, i) for i in range(1600)]


def test_importing_and_encoding_needs_no_heavy_package():
    code = (
        "import sys; from aspectlite.tokenizer import AutoTokenizer;"
        "AutoTokenizer.from_pretrained(sys.argv[1])('hi');"
        "print(sys.modules.keys() & {'torch', 'transformers', 'onnxruntime', 'click'})"
    )
    assert (
        subprocess.check_output([sys.executable, "-c", code, folder_of("bert")], text=True).strip() == "set()"
    )


@pytest.mark.parametrize(
    ("options", "error", "named"),
    [
        ({"return_tensors": "pt"}, ValueError, "return_tensors"),
        ({"return_tensors": "tf"}, ValueError, "return_tensors"),
        ({"text_target": "lid"}, TypeError, "text_target"),
        ({"padding": "left"}, ValueError, "padding"),
        ({"truncation": "tail"}, ValueError, "truncation"),
        ({"max_length": -1}, ValueError, "max_length"),
        ({"max_length": "8"}, ValueError, "max_length"),
        ({"max_length": 1}, ValueError, "special tokens take 2"),
        ({"max_length": 2, "text_pair": "lid"}, ValueError, "special tokens take 3"),
        ({"max_length": 8, "stride": 6}, ValueError, "stride"),
        ({"max_length": 8, "stride": 7}, ValueError, "stride"),
        ({"max_length": 8, "stride": 4, "text_pair": REVIEWS[0]}, ValueError, "stride"),
        ({"max_length": 8, "truncation": "only_second", "text_pair": "lid"}, ValueError, "only_second"),
        (
            {"max_length": 9, "truncation": True, "padding": True, "pad_to_multiple_of": 8},
            ValueError,
            "multiple",
        ),
    ],
)
def test_an_option_that_cannot_be_honoured_raises(bert, options, error, named):
    with pytest.raises(error, match=named):
        bert(REVIEWS[0], **options)


@pytest.mark.parametrize("options", [{"revision": "v2"}, {"add_prefix_space": True}, {"use_fast": False}])
def test_an_unsupported_option_raises_when_loading(options):
    with pytest.raises((TypeError, ValueError), match=next(iter(options))):
        AutoTokenizer.from_pretrained(folder_of("bert"), **options)


def test_a_length_with_no_effect_warns(bert, tmp_path):
    with pytest.warns(UserWarning, match="max_length has no effect"):
        bert(REVIEWS, padding=True, max_length=8)
    unlimited = AutoTokenizer.from_pretrained(copy_files("bert", tmp_path, "vocab.txt", "config.json"))
    with pytest.warns(UserWarning, match="no limit"):
        assert unlimited("lid", padding="max_length")["input_ids"] == [101, 11876, 102]


@pytest.mark.parametrize(
    ("texts", "error", "message"),
    [
        ([None], ValueError, "text must be"),
        ([["fine", None]], TypeError, "must be a str"),
        (["\ud83d"], TypeError, "surrogate"),
        ([["a", "b"], "lid"], TypeError, "text_pair"),
        ([["a", "b"], ["lid"]], ValueError, "text_pair has 1"),
    ],
)
def test_bad_texts(bert, texts, error, message):
    with pytest.raises(error, match=message):
        bert(*texts)


def test_an_empty_batch_gives_empty_lists(bert):
    assert bert([], padding=True) == {"input_ids": [], "token_type_ids": [], "attention_mask": []}


def test_stored_padding_and_truncation_are_cleared():
    mpnet = AutoTokenizer.from_pretrained(folder_of("mpnet"))
    batch = mpnet(["good " * 200, "good"], padding=True, return_tensors="np")
    assert batch["input_ids"].shape == (2, 202)
    assert batch["input_ids"][1, -1] == 1
    assert len(mpnet.encode("good")) == 3


def test_a_lone_tokenizer_json_pads_with_its_own_pad_token(tmp_path):
    tokenizer = AutoTokenizer.from_pretrained(copy_files("roberta", tmp_path, "tokenizer.json"))
    assert tokenizer(["", "good"], padding=True)["input_ids"][0] == [0, 2, 1]
    tokenizer.pad_token = tokenizer.eos_token
    assert tokenizer(["", "good"], padding=True)["input_ids"][0] == [0, 2, 2]
    tokenizer.pad_token = None
    with pytest.raises(ValueError, match="pad_token"):
        tokenizer(["", "good"], padding=True)


def test_files_saved_on_windows_read_the_same(bert, tmp_path):
    for name in "vocab.txt", "tokenizer_config.json":
        text = (folder_of("bert") / name).read_text(encoding="utf-8")
        (tmp_path / name).write_text(text + "\n", encoding="utf-8-sig", newline="\r\n")
    tokenizer = AutoTokenizer.from_pretrained(tmp_path)
    assert tokenizer(REVIEWS) == bert(REVIEWS)
    assert len(tokenizer) == len(bert)


def test_a_folder_that_cannot_be_loaded_says_why(tmp_path):
    with pytest.raises(FileNotFoundError, match="hf download"):
        AutoTokenizer.from_pretrained("some-team/some-model")
    with pytest.raises(FileNotFoundError, match=r"no tokenizer\.json"):
        AutoTokenizer.from_pretrained(tmp_path)
    with pytest.raises(ValueError, match=r"config\.json"):
        AutoTokenizer.from_pretrained(copy_files("roberta", tmp_path, "vocab.json"))
    edit_json(tmp_path / "config.json", model_type="roberta")
    with pytest.raises(FileNotFoundError, match=r"merges\.txt"):
        AutoTokenizer.from_pretrained(tmp_path)


def test_it_pickles_for_worker_processes(bert):
    batch = bert(REVIEWS, padding=True, return_tensors="np")
    copy, batch_copy = pickle.loads(pickle.dumps((bert, batch)))
    assert copy(REVIEWS, padding=True) == {name: array.tolist() for name, array in batch_copy.items()}
    assert batch_copy.word_ids(0) == bert(REVIEWS, padding=True).word_ids(0)


@pytest.mark.parametrize("placeholder", [10**30, 10**20, 1e30])
def test_a_placeholder_for_the_limit_cuts_nothing(bert, monkeypatch, placeholder):
    monkeypatch.setattr(bert, "model_max_length", placeholder)
    assert bert(REVIEWS[0], truncation=True)["input_ids"] == bert(REVIEWS[0])["input_ids"]
