"""Reading a configuration for work that needs no providers, and no `init` unless a module is remote."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import NamedTuple

from msgspec import structs

from landform.addresses import ModulePath
from landform.config.calls import is_local_source
from landform.config.loader import ModuleLocator, load_config, locate_local
from landform.config.model import Config, ModuleCall
from landform.diagnostics import error
from landform.values.value import Value
from landform.workspace.directory import WorkingDirectory
from landform.workspace.options import Options


class Offline(NamedTuple):
    config: Config
    directory: Path
    variables: dict[str, Value]
    workspace: str


def read_offline(options: Options, read_file: Callable[[Path], Config]) -> Offline:
    """`options.directory` may also be one file, which then takes its variables files from beside it."""
    path = options.directory
    if path.is_file():
        directory = WorkingDirectory(structs.replace(options, directory=path.parent))
        config = read_file(path)
    else:
        directory = WorkingDirectory(options)
        config = load_config(
            path, locate=offline_locator(path, directory.data_dir), variables=directory.early_variables()
        )
        if not config.files:
            raise error("No configuration files", f"{path} has no .tf files.")
    return Offline(config, directory.path, directory.variables(config.root.module)[0], directory.name)


def offline_locator(directory: Path, data_dir: Path) -> ModuleLocator:
    """Local modules need no `init`; others are taken from where it installed them."""

    @cache
    def installed() -> ModuleLocator:
        from landform.install.modules import installed_locator

        return installed_locator(directory, data_dir)

    def locate(module: ModulePath, call: ModuleCall, caller: str) -> str:
        return (locate_local if is_local_source(call.source) else installed())(module, call, caller)

    return locate
