"""What the manual's commands name exists, also in sentences and in the lines that cannot run inside the suite."""

import importlib.util
import re
import shlex
import tomllib

from landform.cli.arguments import parse_arguments
from landform.cli.flags import EVERYWHERE
from landform.cli.table import COMMANDS, find_command, load_command
from tests.support.doc_examples import PAGES, ROOT, examples, lines_of, prose


def simple_commands(line):
    """The words of each command in a line, without assignments, redirections or a synopsis's brackets and choices."""
    line = re.sub(r"(?<=\w)\|[\w|]+", "", re.sub(r" \[([^]]*)\]", r" \1", line))
    lexer = shlex.shlex(line, posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    words = []
    for word in (tokens := iter([*lexer, ";"])):
        if word in (">", "<"):
            next(tokens)
        elif word in (";", "&", "&&", "|"):
            yield from [words] if words else []
            words = []
        elif words or "=" not in word:
            words.append(word)


def check_landform(words, is_whole):
    words = [word for word in words if not word.startswith("-chdir=")]
    if not words or "COMMAND" in words or (not is_whole and words[0].startswith("-")):
        return
    name = find_command(words)
    assert name or not is_whole, words
    if name:
        command = load_command(name)
        arguments = parse_arguments(name, words[len(name.split()) :], (*command.flags, *EVERYWHERE), ())
        assert not is_whole or command.accepts(len(arguments.words)), words


def test_every_command_exists_and_takes_its_flags():
    """In a block a command is whole. In a sentence it may lack its arguments."""
    lines = [(line, True) for page in PAGES for text in examples(page, "sh") for line in lines_of(text)]
    mention = re.compile(r"`((?:landform|make|python) [^`]+)`")
    lines += [(line.replace("\\|", "|"), False) for path in PAGES.values() for line in mention.findall(prose(path))]
    targets = re.findall(r"^([\w-]+):", (ROOT / "Makefile").read_text(), re.MULTILINE)
    seen = set()
    for line, is_whole in lines:
        for program, *words in simple_commands(line):
            seen.add(program)
            if program == "landform":
                check_landform(words, is_whole)
            elif program == "make":
                assert words[0] in targets, line
            elif program == "python":
                assert importlib.util.find_spec(words[1]) if words[0] == "-m" else (ROOT / words[0]).is_file(), line
    assert {"landform", "make", "python"} <= seen


def test_every_extra_exists():
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]
    text = "".join(path.read_text("utf-8") for path in PAGES.values())
    lists = re.findall(r"""(?:["' ]\.|landform)\[([\w,-]+)\]""", text) + re.findall(r"the `(\w+)` extra", text)
    assert {"all", "dask", "s3"} <= set(",".join(lists).split(",")) <= declared.keys()


def test_the_table_of_commands_lists_every_one():
    table = prose(PAGES["cli.md"]).partition("## Commands")[2].partition("\n## ")[0]
    cells = " ".join(re.findall(r"^\| (.*?) \| ", table, re.MULTILINE))
    listed = set()
    for first, second in re.findall(r"`([a-z-]+) ?([a-z][a-z\\|-]*)?[^`]*`", cells):
        listed |= {f"{first} {each}".strip() for each in second.split("\\|")}
    assert listed == COMMANDS.keys()
