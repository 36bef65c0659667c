"""Prints the version that SAM's translator names for each variant on standard input. Runs in SAM's Python."""

import json
import sys

from samtranslator.parser.parser import Parser
from samtranslator.translator.translator import Translator
from samtranslator.yaml_helper import yaml_parse


def version(source, uploads, parameters):
    template = yaml_parse(source)
    for name, key in uploads.items():  # as `sam package` leaves it
        template["Resources"][name]["Properties"]["CodeUri" if name == "Function" else "ContentUri"] = key
    resources = Translator({}, Parser()).translate(template, parameters)["Resources"]
    name, _ = resources["FunctionAliaslive"]["Properties"]["FunctionVersion"]["Fn::GetAtt"]
    assert resources[name]["Type"] == "AWS::Lambda::Version"
    return name


print(json.dumps([version(*variant) for variant in json.load(sys.stdin)]))
