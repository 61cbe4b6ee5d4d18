"""Runs SAM's transform, for the checks of template.yaml. It calls no AWS service."""

import copy
import logging
import sys
from pathlib import Path
from typing import Any

import boto3
from samtranslator.parser.parser import Parser
from samtranslator.translator.translator import Translator
from samtranslator.yaml_helper import yaml_parse

Json = dict[str, Any]

logging.disable(logging.WARNING)  # The translator warns of its own unsent metrics.


def read_template() -> Json:
    """The template that the command line names, or else the project's."""
    default = Path(__file__).parent.parent / "template.yaml"
    return yaml_parse(Path(sys.argv[1] if sys.argv[1:] else default).read_text())


def transform(template: Json, parameters: dict[str, str]) -> Json:
    """The template after SAM's transform, with placeholder S3 URIs for local paths."""
    template = copy.deepcopy(template)
    sections = [template["Globals"]["Function"]]
    sections += [
        resource.get("Properties", {}) for resource in template["Resources"].values()
    ]
    for section in sections:
        for key in section.keys() & {"CodeUri", "ContentUri", "DefinitionUri"}:
            section[key] = "s3://bucket/key"
    translator = Translator(
        {}, Parser(), boto_session=boto3.Session(region_name="us-east-1")
    )
    return translator.translate(template, parameters)
