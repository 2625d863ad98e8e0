"""How each type of resource is written in CloudFormation."""
