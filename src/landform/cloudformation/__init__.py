"""Turns a configuration into a CloudFormation template, offline."""
