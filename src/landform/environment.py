"""Paths and proxies as a given environment defines them. A workspace's need not be the process's."""

import os
from collections.abc import Mapping
from pathlib import Path


def home(environ: Mapping[str, str]) -> Path:
    return Path(environ.get("HOME") or os.path.expanduser("~"))


def expand_home(text: str, environ: Mapping[str, str]) -> str:
    return f"{home(environ)}{text[1:]}" if text == "~" or text.startswith("~/") else os.path.expanduser(text)


def expand_variables(text: str, environ: Mapping[str, str]) -> str:
    from string import Template

    return Template(text).safe_substitute(environ)


def proxy_setting(name: str, environ: Mapping[str, str]) -> str:
    """`name` is `http`, `https`, `all` or `no`."""
    return (environ.get(f"{name}_proxy") or environ.get(f"{name.upper()}_PROXY", "")).strip()


def is_exempt(host: str, no_proxy: str) -> bool:
    """Whether a NO_PROXY list covers `HOST[:PORT]`."""
    from urllib.request import proxy_bypass_environment  # type: ignore[attr-defined]

    return "*" in map(str.strip, no_proxy.split(",")) or bool(proxy_bypass_environment(host, {"no": no_proxy}))
