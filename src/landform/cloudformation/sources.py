"""Loads what is to be exported."""

from collections.abc import Mapping
from pathlib import Path

from landform.addresses import ModulePath
from landform.blueprints.load import is_blueprint, load_blueprint
from landform.config.calls import is_local_source
from landform.config.loader import load_config, load_file, locate_local
from landform.config.model import Config, ModuleCall
from landform.diagnostics import error
from landform.install.modules import installed_locator
from landform.syntax.parse import read_source


def load_source(path: Path, environ: Mapping[str, str]) -> Config:
    """Local modules need no `init`; others are taken from where it installed them."""
    if is_blueprint(path):
        return load_blueprint(path)
    if not path.is_dir():
        return load_file(read_source(path, path.name))
    installed = installed_locator(path, path / (environ.get("TF_DATA_DIR") or ".terraform"))

    def locate(module: ModulePath, call: ModuleCall, caller: str) -> str:
        return (locate_local if is_local_source(call.source) else installed)(module, call, caller)

    config = load_config(path, locate=locate)
    if not config.files:
        raise error("No configuration files", f"{path} has no .tf files. Name a directory that has, or a blueprint.")
    return config
