"""A test file as checked data."""

from msgspec import Struct, field

from landform.addresses import ConfigResource, InstanceAddress, Mode, ModulePath, Target
from landform.config.model import Condition, LocalProvider, ModuleCall, ProviderBlock, ProviderChoice
from landform.diagnostics import Diagnostic, Range
from landform.syntax.tree import Expression
from landform.values.value import Value


class Override(Struct, frozen=True):
    """The values that a block gives to computed attributes, or to a module's outputs."""

    range: Range
    values: dict[str, Value]


class Overrides(Struct, frozen=True):
    resources: dict[ConfigResource, Override]
    modules: dict[ModulePath, Override]


class Mock(Struct, frozen=True):
    defaults: dict[tuple[Mode, str], Override]  # by resource type
    resources: dict[ConfigResource, Override]


class SuiteProvider(Struct, frozen=True):
    block: ProviderBlock
    mock: Mock | None = None


class RunBlock(Struct, kw_only=True, eq=False):
    name: str
    range: Range
    applies: bool
    variables: dict[str, Expression]
    asserts: tuple[Condition, ...]
    expected_failures: dict[str, Range]  # by address
    overrides: Overrides
    module: ModuleCall | None = None  # what is run in place of the root module
    providers: dict[LocalProvider, ProviderChoice] = field(default_factory=dict)
    refresh_only: bool = False
    refresh: bool = True
    targets: tuple[Target, ...] = ()
    replace: tuple[InstanceAddress, ...] = ()


class SuiteFile(Struct, kw_only=True, eq=False):
    name: str
    text: str
    variables: dict[str, Expression]
    providers: dict[LocalProvider, SuiteProvider]
    overrides: Overrides
    runs: list[RunBlock]
    warnings: list[Diagnostic]
