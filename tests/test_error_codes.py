"""Every code that the source can give to a user is in the docs."""

import ast
import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
TREES = [
    ast.parse(path.read_bytes())
    for folder in ("layers/library", "handler")
    for path in (ROOT / folder).rglob("*.py")
]
NODES = [node for tree in TREES for node in ast.walk(tree)]


def codes_in_source():
    """The strings that reach a parameter named `code`, at first hand or through a constant."""
    places = dict.fromkeys(["AspectliteError", "InputError", "ModelError", "Notice", "__init__"], 0)
    constants = {}
    for node in NODES:
        match node:
            case ast.FunctionDef(name, ast.arguments(args=parameters)) if name != "__init__":
                names = [parameter.arg for parameter in parameters if parameter.arg != "self"]
                places |= {name: names.index("code")} if "code" in names else {}
            case ast.ClassDef(name, [ast.Name(base), *_]) if base.endswith("Error"):
                places[name] = 0
            case ast.Assign([ast.Name(name)], ast.Constant(str(value))) if name.isupper():
                constants.setdefault(name, set()).add(value)
    found = set()
    for call in (node for node in NODES if isinstance(node, ast.Call)):
        name = getattr(call.func, "id", None) or getattr(call.func, "attr", None)
        given = [keyword.value for keyword in call.keywords if keyword.arg == "code"]
        for argument in given + call.args[places.get(name, len(call.args)) :][:1]:
            for one in (argument.body, argument.orelse) if isinstance(argument, ast.IfExp) else (argument,):
                found |= (
                    {one.value}
                    if isinstance(one, ast.Constant)
                    else constants.get(getattr(one, "id", ""), set())
                )
    return {code for code in found if re.fullmatch("[a-z]+(_[a-z]+)+", str(code))}


def test_every_code_is_in_the_docs():
    codes = codes_in_source()
    assert codes >= {"empty_text", "id_too_long", "other_language", "step_killed", "unknown_characters"}
    docs = "".join(page.read_text(encoding="utf-8") for page in (ROOT / "docs").glob("*.md"))
    assert sorted(code for code in codes if f"`{code}`" not in docs) == []
