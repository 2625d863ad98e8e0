"""The Python library. Its public names are those that `landform.__all__` lists."""
