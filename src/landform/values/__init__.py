"""Types and values: unknowns, marks, conversion and codecs."""
