"""Provider schemas, and the rules that objects of a schema obey."""
