"""A blueprint as a configuration, without writing it anywhere."""

from pathlib import Path

from landform.blueprints.document import read_document
from landform.blueprints.servers.compile import compile_servers
from landform.config.loader import load_config
from landform.config.model import Config


def is_blueprint(path: Path) -> bool:
    name = path.name.lower()
    is_data = name.endswith((".yaml", ".yml", ".json")) and not name.endswith((".tf.json", ".tofu.json"))
    return is_data and not path.is_dir()


def load_blueprint(path: Path) -> Config:
    """Each resource's range is the place in the blueprint that it comes from. Nothing asks AWS."""
    rendered = compile_servers(read_document(path, path.name), path.parent)
    config = load_config(path.parent, files=rendered.files)
    config.warnings += rendered.warnings
    module = config.root.module
    for address, block in module.resources.items():
        block.range = rendered.origins[str(address)].range
    for name, variable in module.variables.items():
        if place := rendered.origins.get(f"var.{name}"):
            variable.range = place.range
    for name, output in module.outputs.items():
        output.range = rendered.origins[f"output.{name}"].range
    return config
