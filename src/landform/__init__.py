"""landform: an infrastructure-as-code engine. Only the names in `__all__` are public."""

__all__: list[str] = []
