"""The canonical layout of native syntax."""
