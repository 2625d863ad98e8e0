"""One page that works offline: the SVG, with pan, zoom, search and details."""

import base64
import hashlib
from importlib.resources import files
from string import Template

import msgspec

from landform.maps.model import Map
from landform.maps.writers.formats import Style
from landform.maps.writers.shapes import plain
from landform.maps.writers.svg_file import picture


def write(map_: Map, style: Style) -> bytes:
    drawn, folder = picture(map_, style), files(__package__)
    script = (folder / "page.js").read_text("utf-8")
    # With no "<", nothing in the data can end its element or start a comment.
    data = msgspec.json.encode(drawn.map).decode().replace("<", "\\u003c")
    page = Template((folder / "page.html").read_text("utf-8")).substitute(
        title=plain(map_.title or "Map"),
        svg=drawn.svg,
        data=data,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    return page.encode()
