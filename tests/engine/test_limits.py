"""Input past a limit is refused with a diagnostic that points at it."""

import pytest

NESTED = "locals {\n  a = " + "[" * 200_000 + "]" * 200_000 + "\n}\n"
GROWN = "locals {\n  a0 = 1\n" + "".join(f"  a{n + 1} = [local.a{n}]\n" for n in range(600)) + "}\n"
DOUBLED = "locals {\n  a0 = 1\n" + "".join(f"  a{n + 1} = [local.a{n}, local.a{n}]\n" for n in range(60)) + "}\n"


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"main.tf": 'resource "terraform_data" "a" {\n  count = 1e12\n}\n'}, "limit of 1,000,000"),
        ({"main.tf": NESTED}, "nest"),
        ({"main.tf": GROWN}, "nest"),
        ({"main.tf": DOUBLED}, "100,000,000 elements"),
        ({"main.tf": 'module "me" {\n  source = "./"\n}\n'}, "itself"),
        (
            {
                "main.tf": 'module "m" {\n  source = "./m"\n  count = 2000\n}\n',
                "m/main.tf": 'resource "terraform_data" "a" {\n  count = 900000\n}\n',
            },
            "Too many instances",
        ),
    ],
    ids=["count", "brackets", "value depth", "value size", "recursive module", "instances in all"],
)
def test_refused(project, files, message):
    project.write_files(files)
    result = project.landform("init", code=None)
    if result.code == 0:
        result = project.landform("plan", code=1)
    assert result.stderr.lstrip().startswith("Error")
    assert message in result.words
    assert "main.tf line" in result.words


def test_a_long_chain_needs_no_deep_stack(project):
    links = "".join(f"  a{n + 1} = local.a{n} + 1\n" for n in range(20_000))
    project.write("main.tf", f'locals {{\n  a0 = 0\n{links}}}\noutput "o" {{\n  value = local.a20000\n}}\n')
    project.apply()
    assert project.outputs() == {"o": 20_000}
