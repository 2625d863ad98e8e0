"""The published JSON formats that policy and CI tools read."""
