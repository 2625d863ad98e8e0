"""Completion scripts, written out from the command table so that pressing Tab starts no Python."""

from collections.abc import Callable
from shlex import quote

from landform.cli.flags import EVERYWHERE
from landform.cli.table import COMMANDS, load_command

_GLOBAL = {"-chdir=": "Work in another directory", "-help": "Show help", "-version": "Show the version"}


def _candidates() -> dict[str, dict[str, str]]:
    """For the command words typed so far, what may come next, with its description."""
    found = {"": dict(_GLOBAL)}
    for name, (_, summary) in COMMANDS.items():
        group, _, last = name.rpartition(" ")
        found.setdefault(group, {})[last] = summary
        if group:
            found[""].setdefault(group, f"The {group} commands")
        flags = (*load_command(name).flags, *EVERYWHERE)
        found.setdefault(name, {}).update(
            {f"-{flag.name}{'=' if flag.value else '=false' if flag.on else ''}": flag.help for flag in flags}
        )
    found["completion"].update({shell: f"Print the script for {shell}" for shell in SHELLS})
    return found


def _bash() -> str:
    table = _candidates()
    cases = "\n".join(f"    {quote(name)}) words={quote(' '.join(words))} ;;" for name, words in table.items())
    return f"""\
_landform() {{
  local line=${{COMP_LINE:0:COMP_POINT}} command= skip= word words typed
  local current=${{line##*[[:space:]]}}
  read -ra typed <<<"${{line%"$current"}}"
  for word in "${{typed[@]:1}}"; do
    case ${{skip:-${{command:+$command }}$word}} in
      -chdir) skip=yes ;;
      {"|".join(map(quote, filter(None, table)))}) command=${{command:+$command }}$word ;;
      *) skip= ;;
    esac
  done
  case $command in
{cases}
  esac
  COMPREPLY=()
  for word in $words; do
    [[ $word == "$current"* && $current != *=* && ($current == -* || $word != -*) ]] && COMPREPLY+=("$word")
  done
  [[ ${{#COMPREPLY[@]}} == 1 && $COMPREPLY == *= ]] && compopt -o nospace 2>/dev/null
  return 0
}}
complete -o default -F _landform landform
"""


def _zsh() -> str:
    table = _candidates()
    cases = "\n".join(
        f"    {quote(name)}) offers=({' '.join(quote(f'{word}:{text}') for word, text in words.items())}) ;;"
        for name, words in table.items()
    )
    return f"""\
#compdef landform
_landform() {{
  local command= word
  local -a offers open closed
  for word in "${{(@)words[2,CURRENT-1]}}"; do
    case ${{command:+$command }}$word in
      {"|".join(map(quote, filter(None, table)))}) command=${{command:+$command }}$word ;;
    esac
  done
  case $command in
{cases}
  esac
  if compset -P '-*='; then
    _files
  elif [[ $PREFIX == -* ]]; then
    open=(${{(M)offers:#-[^:]#=:*}}) closed=(${{${{(M)offers:#-*}}:#-[^:]#=:*}})
    _describe option open -S '' -- closed
  else
    offers=(${{offers:#-*}})
    _describe command offers || _files
  fi
}}
if [[ $funcstack[1] == _landform ]]; then _landform "$@"; else compdef _landform landform; fi
"""


def _fish() -> str:
    table = _candidates()
    lines = [
        "function __landform_at",
        "    set -l found",
        "    for word in (commandline -opc)[2..]",
        f"        if contains -- (string join -- ' ' $found $word) {' '.join(map(quote, filter(None, table)))}",
        "            set -a found $word",
        "        end",
        "    end",
        '    test "$found" = "$argv"',
        "end",
    ]
    for name, words in table.items():
        for word, text in words.items():
            offer = f"-o {word[1:].rstrip('=')}{' -r' * word.endswith('=')}" if word[0] == "-" else f"-f -a {word}"
            description = text.replace("\\", "\\\\").replace("'", "\\'")
            lines.append(f"complete -c landform -n '__landform_at {name}' {offer} -d '{description}'")
    return "\n".join(lines) + "\n"


SHELLS: dict[str, Callable[[], str]] = {"bash": _bash, "zsh": _zsh, "fish": _fish}
