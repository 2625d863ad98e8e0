"""Short ways to drive a provider client."""

import asyncio
import functools
import subprocess
import time
from contextlib import asynccontextmanager

from landform.schema.normalize import empty_value
from landform.values.convert import convert
from landform.values.native import from_python
from landform.values.value import NULL, Object


def in_event_loop(test):
    @functools.wraps(test)
    def run(*args, **kwargs):
        asyncio.run(test(*args, **kwargs))

    return run


def body(block, **given):
    typed = {name: convert(from_python(value), block.type.attributes[name]) for name, value in given.items()}
    return Object(empty_value(block).entries | typed)


@asynccontextmanager
async def configured(factory, **settings):
    schema = await factory.schema()
    client = factory.client()
    try:
        assert await client.configure(body(schema.provider, **settings)) == []
        yield schema, client
    finally:
        await client.close()
        await factory.close()


async def create(schema, client, type_name="fake_object", **given):
    config = body(schema.resources[type_name].block, **given)
    plan = await client.plan(type_name, NULL, config, config, b"", None, NULL)
    assert plan.diagnostics == []
    return await client.apply(type_name, NULL, plan.value, config, plan.private, plan.identity, NULL)


def is_running(pid):
    status = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout.strip()
    return bool(status) and not status.startswith("Z")


def eventually(condition):
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)
