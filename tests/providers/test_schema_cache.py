import asyncio
import pathlib

import pytest

from landform.cache import cache_dir
from tests.providers.driving import configured, in_event_loop


@in_event_loop
async def test_a_cached_schema_starts_no_process(fake, cloud):
    first = fake("h1:one")
    schemas = await asyncio.gather(first.schema(), first.schema())
    assert schemas[0] is schemas[1]
    async with configured(first):
        assert len(cloud.log("start")) == len(cloud.log("schema")) == 1

    cloud.clear_log()
    second = fake("h1:one")
    assert (await second.schema()).resources["fake_versioned"].identity_version == 1
    assert cloud.log() == []
    async with configured(second):
        assert [entry["op"] for entry in cloud.log("start", "schema")] == ["start"]

    assert (await fake("h1:two", schema_version=0).schema()).resources["fake_versioned"].version == 0
    assert (await fake("h1:one", {"ARM_NEXT_BETA": "1"}, schema_version=2).schema()).resources[
        "fake_versioned"
    ].version == 2


@in_event_loop
async def test_each_process_that_needs_a_schema_call_gets_one(fake, cloud):
    for _ in range(2):
        async with configured(fake("h1:one", schema_optional=False)):
            pass
    assert [entry["op"] for entry in cloud.log("start", "schema")] == ["start", "schema"] * 2


@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data.replace(b"force_new", b"force_old")])
@in_event_loop
async def test_a_damaged_entry_is_fetched_again(fake, damage):
    await fake("h1:one").schema()
    [entry] = cache_dir().glob("*/*")
    intact = entry.read_bytes()
    entry.write_bytes(damage(intact))
    assert "force_new" in (await fake("h1:one").schema()).resources["fake_object"].block.attributes
    assert entry.read_bytes() == intact and list(cache_dir().glob("*/*")) == [entry]


@in_event_loop
async def test_a_cache_that_cannot_be_written(fake):
    cache_dir().write_text("in the way")
    assert "fake_object" in (await fake("h1:one").schema()).resources


def test_where_the_cache_is(monkeypatch):
    monkeypatch.setenv("LANDFORM_CACHE_DIR", "/chosen")
    monkeypatch.setenv("XDG_CACHE_HOME", "/xdg")
    monkeypatch.setenv("HOME", "/home")
    assert cache_dir() == pathlib.Path("/chosen")
    monkeypatch.delenv("LANDFORM_CACHE_DIR")
    assert cache_dir() == pathlib.Path("/xdg/landform")
    monkeypatch.setenv("XDG_CACHE_HOME", "relative")
    assert cache_dir() == pathlib.Path("/home/.cache/landform")
