"""The evaluator, planning and applying. Emits events and never prints."""
