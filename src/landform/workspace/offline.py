"""Reading a configuration for work that needs no providers, and no `init` unless a module is remote."""

from pathlib import Path
from typing import NamedTuple

from msgspec import structs

from landform.addresses import ModulePath
from landform.config.calls import is_local_source
from landform.config.loader import ModuleLocator, load_config, load_file, locate_local
from landform.config.model import Config, ModuleCall
from landform.diagnostics import error
from landform.install.modules import installed_locator
from landform.syntax.parse import read_source
from landform.values.value import Value
from landform.workspace.directory import WorkingDirectory
from landform.workspace.options import Options


class Offline(NamedTuple):
    config: Config
    directory: Path
    variables: dict[str, Value]
    workspace: str


def read_offline(options: Options) -> Offline:
    """`options.directory` may also be one file, which then takes its variables files from beside it."""
    path = options.directory
    if path.is_file():
        directory = WorkingDirectory(structs.replace(options, directory=path.parent))
        config = load_file(read_source(path, path.name))
    else:
        directory = WorkingDirectory(options)
        config = load_config(path, locate=offline_locator(directory), variables=directory.early_variables())
        if not config.files:
            raise error("No configuration files", f"{path} has no .tf files.")
    return Offline(config, directory.path, directory.variables(config.root.module)[0], directory.name)


def offline_locator(directory: WorkingDirectory) -> ModuleLocator:
    installed = installed_locator(directory.path, directory.data_dir)

    def locate(module: ModulePath, call: ModuleCall, caller: str) -> str:
        return (locate_local if is_local_source(call.source) else installed)(module, call, caller)

    return locate
