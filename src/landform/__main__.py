"""`python -m landform`."""

from landform.cli.main import main

main()
