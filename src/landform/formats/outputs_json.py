"""`output -json`."""

from collections.abc import Mapping

from landform.formats.masks import Json, present
from landform.state.model import StoredOutput
from landform.values.json_codec import to_jsonable
from landform.values.type_names import type_to_json
from landform.values.value import type_of


def outputs_json(outputs: Mapping[str, StoredOutput]) -> Json:
    return {name: output_json(outputs[name]) for name in sorted(outputs)}


def output_json(output: StoredOutput) -> Json:
    return {
        "sensitive": output.sensitive,
        **present(deprecated=output.deprecated),
        "type": type_to_json(type_of(output.value)),
        "value": to_jsonable(output.value),
    }
