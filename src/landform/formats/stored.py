"""A stored object's value, for showing it."""

from landform.addresses import ObjectKey
from landform.diagnostics import Error
from landform.engine.objects import decode_stored
from landform.schema.model import ResourceSchema
from landform.state.model import StoredObject
from landform.values.value import Value


def stored_value(key: ObjectKey, stored: StoredObject, schema: ResourceSchema) -> Value:
    """Any error names the object."""
    try:
        return decode_stored(stored, schema)
    except Error as failure:
        raise Error(diagnostic.located(None, str(key)) for diagnostic in failure.diagnostics) from None
