"""A template as JSON or YAML, and the limits that CloudFormation sets on it."""

import json
import re
from typing import Any, Literal

from landform.cloudformation.report import Report

Format = Literal["json", "yaml"]
_MOST = {"Resources": 500, "Parameters": 200, "Outputs": 200}
_LONGEST = {("Parameters", "Default"): 4096, ("Parameters", "Description"): 4000, ("Outputs", "Description"): 1024}
_MAX_BYTES, _MAX_INLINE_BYTES = 1_000_000, 51_200


def dump_template(template: dict[str, Any], format: Format) -> str:
    if format == "json":
        return json.dumps(template, indent=2) + "\n"
    import yaml

    class Dumper(yaml.SafeDumper):
        def ignore_aliases(self, data: Any) -> bool:
            return True  # CloudFormation does not read them

    def represent(dumper: Dumper, text: str) -> yaml.Node:
        # YAML readers disagree on what a bare word means, so anything that might not be a string is quoted.
        is_word = re.fullmatch("[A-Za-z/][^\n]+", text) is not None
        return dumper.represent_scalar("tag:yaml.org,2002:str", text, "|" if "\n" in text else None if is_word else "'")

    Dumper.add_representer(str, represent)
    return yaml.dump(template, Dumper=Dumper, sort_keys=False, width=1 << 20)


def check_limits(template: dict[str, Any], text: str, report: Report) -> None:
    summary = "Over a CloudFormation limit"
    if "Resources" not in template:
        report.error("Nothing to export", "A template needs at least one resource, and this has none.", None)
    for section, most in _MOST.items():
        if (count := len(template.get(section, ()))) > most:
            report.error(
                summary, f"The template has {count} {section.lower()}, and {most} are allowed. Split it.", None
            )
    for (section, key), most in _LONGEST.items():
        for name, entry in template.get(section, {}).items():
            if len(str(entry.get(key, "")).encode()) > most:
                report.error(summary, f"The {key} of {name} is longer than {most:,} bytes. Shorten it.", None)
    if (size := len(text.encode())) > _MAX_BYTES:
        report.error(summary, f"The template has {size:,} bytes, and {_MAX_BYTES:,} are allowed. Split it.", None)
    elif size > _MAX_INLINE_BYTES:
        detail = f"It has {size:,} bytes, and CloudFormation takes more than {_MAX_INLINE_BYTES:,} only from S3."
        report.note("Template must be deployed from S3", detail, None)
