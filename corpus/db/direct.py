"""Runs the statements that every stored article needs, without SQLAlchemy's cost for each call.

That cost is several times SQLite's own. The statements are still written, compiled and typed by SQLAlchemy.
"""

from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from sqlalchemy import Connection, Dialect
from sqlalchemy.exc import DBAPIError


class _Compiled(NamedTuple):
    sql: str
    constants: dict[str, Any]
    converters: list[tuple[str, Callable[[Any], Any]]]
    order: list[str] | None  # of the parameters, if the driver takes them by position


def run(connection: Connection, statement: Any, values: Mapping[str, Any]) -> list[tuple[Any, ...]]:
    """The rows are the driver's, so select only numbers, text and bytes. Keep `statement` for reuse."""
    sql, constants, converters, order = _compile(statement, connection.dialect, tuple(values))
    parameters = {**constants, **values}
    for name, convert in converters:
        parameters[name] = convert(parameters[name])
    try:
        cursor = connection.connection.cursor()
        cursor.execute(sql, parameters if order is None else [parameters[name] for name in order])
        return list(cursor.fetchall()) if cursor.description else []
    except connection.dialect.loaded_dbapi.Error as error:
        raise DBAPIError(sql, None, error) from error


@lru_cache(maxsize=256)
def _compile(statement: Any, dialect: Dialect, names: tuple[str, ...]) -> _Compiled:
    compiled = statement.compile(dialect=dialect, column_keys=names)
    converters = [
        (name, convert)
        for name in compiled.params
        if (convert := compiled.binds[name].type.dialect_impl(dialect).bind_processor(dialect))
    ]
    return _Compiled(compiled.string, compiled.params, converters, compiled.positiontup)
