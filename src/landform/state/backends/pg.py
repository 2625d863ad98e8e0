"""State in a PostgreSQL table, under advisory locks that end with the connection."""

import contextlib
import hashlib
import os
import time
from collections.abc import Iterator, Mapping
from datetime import UTC
from pathlib import Path
from typing import Any, LiteralString, TypeAlias

import psycopg
from psycopg import pq, sql
from psycopg.conninfo import conninfo_to_dict

from landform.diagnostics import error
from landform.state.backends.base import backend_failure, with_default
from landform.state.backends.remote import CONNECT_SECONDS, RemoteBackend, RemoteStore
from landform.state.backends.settings import Settings
from landform.state.lock_info import LockHeld, LockInfo

_SETTINGS = """
    conn_str schema_name table_name index_name skip_schema_creation skip_table_creation skip_index_creation
"""
_TERRAFORM_CREATION_KEY = -1
_SETUP_KEY = -(2**40)  # outside the range of row ids and of the peers' keys
_CREATION_ATTEMPTS = 5
_LOCK_ADVICE = "The lock ends with that run's database connection."
_HOLDER = """
    SELECT pid, usename, host(client_addr), application_name, backend_start
    FROM pg_locks JOIN pg_stat_activity USING (pid)
    WHERE locktype = 'advisory' AND granted AND objsubid = 1 AND datname = current_database()
      AND (classid::bigint << 32 | objid::bigint) = %s
"""

_Connection: TypeAlias = psycopg.Connection[tuple[Any, ...]]


def configure(values: Mapping[str, object], directory: Path, data_dir: Path, environ: Mapping[str, str]) -> "PgBackend":
    return PgBackend(Settings("pg", values, _SETTINGS.split(), environ), directory, data_dir)


@contextlib.contextmanager
def _reporting(action: str, location: str) -> Iterator[None]:
    try:
        yield
    except psycopg.Error as cause:
        # Only the primary message, since the detail can quote the row.
        raise backend_failure(action, location, cause.diag.message_primary or str(cause).partition("\n")[0]) from None


def _from_environment(environ: Mapping[str, str]) -> dict[str, str]:
    """The connection parameters in `PG*` variables, but for those that libpq finds in the process's own."""
    keywords = {each.envvar.decode(): each.keyword.decode() for each in pq.Conninfo.get_defaults() if each.envvar}
    return {
        keyword: environ[variable]
        for variable, keyword in keywords.items()
        if variable in environ and environ[variable] != os.environ.get(variable)
    }


class PgBackend(RemoteBackend):
    def __init__(self, settings: Settings, directory: Path, data_dir: Path) -> None:
        super().__init__(directory, data_dir)
        try:
            self._parameters: dict[str, Any] = conninfo_to_dict(settings.text("conn_str", "PG_CONN_STR").strip())
        except psycopg.Error:
            raise settings.invalid("conn_str", "is not a PostgreSQL URL or connection string") from None
        self._parameters = _from_environment(settings.environ) | self._parameters
        self._schema = settings.text("schema_name", "PG_SCHEMA_NAME") or "terraform_remote_state"
        self._table = settings.text("table_name", "PG_TABLE_NAME") or "states"
        self._index = settings.text("index_name", "PG_INDEX_NAME") or "states_by_name"
        self._creates = {
            part
            for part in ("schema", "table", "index")
            if not settings.flag(f"skip_{part}_creation", f"PG_SKIP_{part.upper()}_CREATION")
        }
        host, port, database = (
            self._parameters.get(name) or settings.environ.get(variable, "")
            for name, variable in (("host", "PGHOST"), ("port", "PGPORT"), ("dbname", "PGDATABASE"))
        )
        self.location = f"postgres://{host}{f':{port}' if port else ''}/{database} {self._schema}.{self._table}"
        # OpenTofu's key for a workspace that has no row yet, and that of Terraform and older OpenTofu.
        self.creation_keys = [-_fnv1(f"{self._schema}\0{self._table}".encode()), _TERRAFORM_CREATION_KEY]

    def connect(self) -> _Connection:
        defaults: dict[str, Any] = {
            "connect_timeout": CONNECT_SECONDS,
            "fallback_application_name": "landform",
            "client_encoding": "utf8",
        }
        # Without these a dead network would hang a write for a quarter of an hour.
        defaults |= {"keepalives_idle": 30, "keepalives_interval": 10, "tcp_user_timeout": 60_000}
        return psycopg.connect(autocommit=True, prepare_threshold=None, **defaults | self._parameters)

    def run(self, connection: _Connection, statement: LiteralString, **values: object) -> list[tuple[Any, ...]]:
        query = sql.SQL(statement).format(
            schema=sql.Identifier(self._schema),
            table=sql.Identifier(self._schema, self._table),
            index=sql.Identifier(self._index),
        )
        # This cursor takes $1 for parameters, which leaves a % in a name alone.
        cursor = psycopg.RawCursor(connection).execute(query, list(values.values()))
        return cursor.fetchall() if cursor.description else []

    def select(self, connection: _Connection, statement: LiteralString, **values: object) -> list[tuple[Any, ...]]:
        """Reading creates nothing: a table that we would create on writing has no rows yet."""
        try:
            return self.run(connection, statement, **values)
        except psycopg.errors.UndefinedTable:
            if "table" in self._creates:
                return []
            raise

    def prepare(self, connection: _Connection) -> None:
        table = sql.Identifier(self._schema, self._table).as_string(connection)
        if self.run(connection, "SELECT to_regclass($1)", table=table)[0][0] is not None:
            return
        with connection.transaction():
            self.run(connection, "SELECT pg_advisory_xact_lock($1)", key=_SETUP_KEY)
            present = self.run(connection, "SELECT 1 FROM pg_namespace WHERE nspname = $1", name=self._schema)
            if "schema" in self._creates and not present:
                self.run(connection, "CREATE SCHEMA IF NOT EXISTS {schema}")
            if "table" in self._creates:
                self.run(connection, "CREATE SEQUENCE IF NOT EXISTS public.global_states_id_seq AS bigint")
                self.run(
                    connection,
                    "CREATE TABLE IF NOT EXISTS {table} (id bigint PRIMARY KEY "
                    "DEFAULT nextval('public.global_states_id_seq'), name text UNIQUE, data text)",
                )
            if "index" in self._creates:
                self.run(connection, "CREATE UNIQUE INDEX IF NOT EXISTS {index} ON {table} (name)")

    def workspaces(self) -> list[str]:
        with _reporting("list workspaces", self.location), self.connect() as connection:
            return with_default([name for (name,) in self.select(connection, "SELECT name FROM {table}") if name])

    def store(self, workspace: str) -> "PgStore":
        return PgStore(self, workspace)


def _fnv1(data: bytes) -> int:
    value = 0x811C9DC5
    for byte in data:
        value = (value * 0x01000193 & 0xFFFFFFFF) ^ byte
    return value


class PgStore(RemoteStore):
    lock_outlives_process = False

    def __init__(self, backend: PgBackend, workspace: str) -> None:
        super().__init__(backend, workspace, f"{backend.location} ({workspace})")
        self._backend = backend
        self._connection: _Connection | None = None
        self._locked = False
        self._keys: list[int] = []  # the advisory locks that the connection has
        self._ours: set[bytes] = set()  # digests of what the row may hold if nobody else has written

    def _connect(self) -> _Connection:
        if self._connection is None or self._connection.closed:
            self._connection, self._keys = self._backend.connect(), []
            if self._locked:
                self._lock_again(self._connection)
        return self._connection

    def _lock_again(self, connection: _Connection) -> None:
        """The lock went with the old connection, so another run may have come and gone."""
        try:
            self._acquire(connection)
            if self._ours and hashlib.sha256(self._fetch(connection)).digest() not in self._ours:
                detail = (
                    f"The connection to {self.location} broke, which released the lock, and another run then wrote."
                )
                raise error("The state lock was lost", detail)
        except BaseException:
            connection.close()
            raise

    def _fetch(self, connection: _Connection) -> bytes:
        rows = self._backend.select(connection, "SELECT data FROM {table} WHERE name = $1", name=self.workspace)
        return str(rows[0][0] or "").encode() if rows else b""

    def read(self) -> bytes:
        with _reporting("read the state", self.location):
            data = self._fetch(self._connect())
        self._ours = {hashlib.sha256(data).digest()}
        return data

    def write(self, data: bytes) -> None:
        digest = hashlib.sha256(data).digest()
        with _reporting("write the state", self.location):
            connection = self._connect()
            self._backend.prepare(connection)
            self._ours.add(digest)
            [(row_id,)] = self._backend.run(
                connection,
                "INSERT INTO {table} (name, data) VALUES ($1, $2) "
                "ON CONFLICT (name) DO UPDATE SET data = excluded.data RETURNING id",
                name=self.workspace,
                data=data.decode(),
            )
            self._ours = {digest}
            # The row exists now, so stop holding up other workspaces.
            if self._locked and row_id not in self._keys and self._try(connection, row_id):
                self._release(connection, self._backend.creation_keys)

    def delete(self) -> None:
        with _reporting("delete the state", self.location):
            self._backend.run(self._connect(), "DELETE FROM {table} WHERE name = $1", name=self.workspace)

    def lock(self, info: LockInfo) -> None:
        with _reporting("lock the state", self.location):
            self._acquire(self._connect())
        self._locked = True

    def _acquire(self, connection: _Connection) -> None:
        for key in self._backend.creation_keys:
            # Runs in other workspaces hold these for an instant while they lock.
            if not any(self._try(connection, key, pause=0.02 * n) for n in range(_CREATION_ATTEMPTS)):
                raise self._refusal(connection, key)
        for (row_id,) in self._backend.select(
            connection, "SELECT id FROM {table} WHERE name = $1", name=self.workspace
        ):
            if not self._try(connection, row_id):
                raise self._refusal(connection, row_id)
            self._release(connection, self._backend.creation_keys)

    def _try(self, connection: _Connection, key: int, pause: float = 0.0) -> bool:
        time.sleep(pause)
        if taken := self._backend.run(connection, "SELECT pg_try_advisory_lock($1::bigint)", key=key)[0][0]:
            self._keys.append(key)
        return bool(taken)

    def _release(self, connection: _Connection, keys: list[int]) -> None:
        for key in [key for key in keys if key in self._keys]:
            self._backend.run(connection, "SELECT pg_advisory_unlock($1::bigint)", key=key)
            self._keys.remove(key)

    def _refusal(self, connection: _Connection, key: int) -> LockHeld:
        """The lock carries no description, but the server knows whose connection has it."""
        self._release(connection, self._keys)
        if (row := connection.execute(_HOLDER, [key]).fetchone()) is None:
            return LockHeld(self.location, None, _LOCK_ADVICE)
        pid, user, host, application, since = row
        holder = LockInfo(
            info=f"server process {pid} {application or ''}".strip(),
            who=f"{user}@{host}" if host else user or "",
            created=since.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ") if since else "",
        )
        return LockHeld(self.location, holder, _LOCK_ADVICE)

    def unlock(self) -> None:
        self._locked = False
        if self._connection is not None:
            # Closing would do, but the server may get round to it after the next run has tried.
            with contextlib.suppress(psycopg.Error):
                self._release(self._connection, self._keys)
        self.close()

    def force_unlock(self, lock_id: str) -> None:
        detail = f"A lock on {self.location} ends with its connection. End that run, or use pg_terminate_backend."
        raise error("PostgreSQL locks cannot be removed by another run", detail)

    def close(self) -> None:
        if self._connection is not None:
            self._connection.close()
        self._connection = None
