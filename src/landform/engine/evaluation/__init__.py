"""Values for the nodes of a graph. Validating, planning, applying and drawing all share this."""
