"""Ready ONNX classifiers that count words, so that a test knows every right answer."""

import json

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

from aspectlite.export.checkpoints import Options, export

WORDS = "[UNK] [CLS] [SEP] [PAD] great awful good bad okay . the is was".split()  # noqa: SIM905
WORDS += ["lid", "cup", "tea", "bed", "shower", "price", "[", "sep", "]"]
THREE = ("negative", "neutral", "positive")
USUAL_INPUTS = {"input_ids": TensorProto.INT64, "attention_mask": TensorProto.INT64}
# Each word's vote. [CLS] casts the one that wins when no other does.
VOTES = {
    "great": {"positive": 6},
    "awful": {"negative": 6},
    "okay": {"neutral": 6},
    "[CLS]": {"neutral": 2, "none": 4},
    "[PAD]": {"negative": 1},  # shows when padding is read
}


def write_tokenizer(folder, *, typed=True, stored_length=None):
    tokenizer = Tokenizer(models.WordPiece({word: id_ for id_, word in enumerate(WORDS)}, unk_token="[UNK]"))
    tokenizer.add_special_tokens(WORDS[:4])
    tokenizer.normalizer = normalizers.BertNormalizer()
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    pair = f"[CLS] $A [SEP] $B:{typed:d} [SEP]:{typed:d}"
    tokenizer.post_processor = processors.TemplateProcessing(
        "[CLS] $A [SEP]", pair, [("[CLS]", 1), ("[SEP]", 2)]
    )
    if stored_length:
        tokenizer.enable_padding(pad_id=3, length=stored_length)
        tokenizer.enable_truncation(stored_length)
    tokenizer.save(str(folder / "tokenizer.json"))


def write_ready(
    folder, labels=THREE, *, inputs=USUAL_INPUTS, shape=("rows", "tokens"), ending="Identity", **tokenizer
):
    """With token types, the graph counts the review's words alone. `ending` is its last operator."""
    folder.mkdir(parents=True, exist_ok=True)
    write_tokenizer(folder, **tokenizer)
    (folder / "config.json").write_text(json.dumps({"id2label": dict(enumerate(labels))}))
    votes = [[VOTES.get(word, {}).get(label.lower(), 0) for label in labels] for word in WORDS]
    constants = {"votes": np.float32(votes), "one": np.float32(1), "tokens": [1], "last": [2]}
    nodes, counted = [helper.make_node("Gather", ["votes", "input_ids"], ["cast"])], "cast"
    for name in inputs.keys() & {"attention_mask", "token_type_ids"}:
        nodes += [
            helper.make_node("Cast", [name], [f"{name}1"], to=TensorProto.FLOAT),
            helper.make_node("Unsqueeze", [f"{name}1", "last"], [f"{name}2"]),
            helper.make_node("Sub", ["one", f"{name}2"], [f"{name}3"]),
            helper.make_node("Mul", [counted, f"{name}{2 if name == 'attention_mask' else 3}"], [f"{name}4"]),
        ]
        counted = f"{name}4"
    nodes.append(helper.make_node("ReduceSum", [counted, "tokens"], ["sums"], keepdims=0))
    if ending == "DynamicQuantizeLinear":
        nodes.append(helper.make_node(ending, ["sums"], ["levels", "scale", "zero"]))
        nodes.append(helper.make_node("DequantizeLinear", ["levels", "scale", "zero"], ["logits"]))
    else:
        nodes.append(helper.make_node(ending, ["sums"], ["logits"]))
    graph = helper.make_graph(
        nodes,
        "votes",
        [helper.make_tensor_value_info(name, kind, shape) for name, kind in inputs.items()],
        [helper.make_tensor_value_info("logits", TensorProto.FLOAT, None)],
        [numpy_helper.from_array(np.asarray(value), name) for name, value in constants.items()],
    )
    model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])
    onnx.save(model, folder / "model.onnx")
    return folder


def exported(source, **options):
    return export(str(source), source.with_name(f"{source.name}-out"), Options(**options))[0]
