"""From an inventory and the rule tables to a map."""
