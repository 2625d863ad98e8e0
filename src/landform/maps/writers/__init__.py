"""From a map to a file. Nothing here knows about Terraform."""
