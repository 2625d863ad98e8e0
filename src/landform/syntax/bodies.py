"""Native bodies, and bodies that an override has been laid over."""

from collections.abc import Collection, Mapping

from msgspec import Struct

from landform.diagnostics import Diagnostic, Error, Range, did_you_mean, raise_errors
from landform.syntax.tree import Attribute, Block, Body, Content


class NativeBody(Struct, frozen=True, eq=False):
    range: Range
    attributes: dict[str, Attribute]
    blocks: list[Block]

    def partial(self, attributes: Collection[str], blocks: Mapping[str, int]) -> tuple[Content, Body]:
        taken = Content(
            {name: item for name, item in self.attributes.items() if name in attributes},
            [block for block in self.blocks if block.type in blocks],
        )
        raise_errors(_label_problems(taken.blocks, blocks))
        if not taken.attributes and not taken.blocks:
            return taken, self
        rest = {name: item for name, item in self.attributes.items() if name not in attributes}
        return taken, NativeBody(self.range, rest, [block for block in self.blocks if block.type not in blocks])

    def content(self, attributes: Collection[str], blocks: Mapping[str, int]) -> Content:
        problems = [
            unsupported_argument(name, item.range, attributes, blocks)
            for name, item in self.attributes.items()
            if name not in attributes
        ]
        if self.blocks:
            problems += [
                _unsupported_block(item, attributes, blocks) for item in self.blocks if item.type not in blocks
            ]
            problems += _label_problems(self.blocks, blocks)
        if problems:
            raise Error(problems)
        return self.guess()

    def just_attributes(self) -> dict[str, Attribute]:
        detail = "Only arguments are allowed here. To set one, write name = value."
        raise_errors([Diagnostic(f'Unexpected "{block.type}" block', detail, block.range) for block in self.blocks])
        return dict(self.attributes)

    def guess(self) -> Content:
        return Content(dict(self.attributes), list(self.blocks))


def unsupported_argument(name: str, range: Range, attributes: Collection[str], blocks: Collection[str]) -> Diagnostic:
    if name in blocks:
        hint = f' It is a block: write {name} {{ ... }}, without "=".'
    else:
        hint = did_you_mean(name, [*attributes, *blocks])
    return Diagnostic("Unsupported argument", f'There is no argument named "{name}" here.{hint}', range)


def _unsupported_block(block: Block, attributes: Collection[str], blocks: Collection[str]) -> Diagnostic:
    if block.type in attributes:
        hint = f' It is an argument: write "=" after {block.type}.'
    else:
        hint = did_you_mean(block.type, [*blocks, *attributes])
    return Diagnostic("Unsupported block type", f'There is no block type named "{block.type}" here.{hint}', block.range)


def _label_problems(found: list[Block], expected: Mapping[str, int]) -> list[Diagnostic]:
    problems = []
    for block in found:
        count = expected.get(block.type, len(block.labels))
        if len(block.labels) != count:
            summary = f"{'Missing' if len(block.labels) < count else 'Extraneous'} label for {block.type}"
            wanted = {0: "no labels", 1: "one label"}.get(count, f"{count} labels")
            problems.append(Diagnostic(summary, f'A "{block.type}" block takes {wanted}.', block.range))
    return problems


class _MergedBody(Struct, frozen=True, eq=False):
    layers: tuple[Body, ...]  # later ones win

    @property
    def range(self) -> Range:
        return self.layers[0].range

    def partial(self, attributes: Collection[str], blocks: Mapping[str, int]) -> tuple[Content, Body]:
        halves = [layer.partial(attributes, blocks) for layer in self.layers]
        return _overlay([taken for taken, _ in halves]), _MergedBody(tuple([rest for _, rest in halves]))

    def content(self, attributes: Collection[str], blocks: Mapping[str, int]) -> Content:
        return _overlay([layer.content(attributes, blocks) for layer in self.layers])

    def just_attributes(self) -> dict[str, Attribute]:
        return {name: item for layer in self.layers for name, item in layer.just_attributes().items()}

    def guess(self) -> Content:
        return _overlay([layer.guess() for layer in self.layers])


def _generated_type(block: Block) -> str:
    return block.labels[0] if block.type == "dynamic" and block.labels else block.type


def _overlay(contents: list[Content]) -> Content:
    attributes: dict[str, Attribute] = {}
    blocks: list[Block] = []
    for content in contents:
        replaced = {*content.attributes, *map(_generated_type, content.blocks)}
        attributes = {name: item for name, item in attributes.items() if name not in replaced} | content.attributes
        blocks = [block for block in blocks if _generated_type(block) not in replaced] + content.blocks
    return Content(attributes, blocks)


def empty_body(range: Range) -> Body:
    return NativeBody(range, {}, [])


def merge_bodies(base: Body, override: Body) -> Body:
    """The override's arguments win, and its blocks replace all of the base's blocks of the same type."""
    return _MergedBody((*base.layers, override) if isinstance(base, _MergedBody) else (base, override))
