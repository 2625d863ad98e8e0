"""Generated configurations. Each function gives the files of one shape at a size."""

from pathlib import Path

Files = dict[str, str]


def one_aws_resource(_: int = 1) -> Files:
    return {"main.tf": 'provider "aws" {}\n\nresource "aws_vpc" "main" {\n  cidr_block = "10.0.0.0/16"\n}\n'}


def aws_web(_: int = 1) -> Files:
    return {path.name: path.read_text() for path in (Path(__file__).parent.parent / "examples/aws-web").glob("*.tf")}


def null_resources(size: int) -> Files:
    return {"main.tf": f'resource "null_resource" "n" {{\n  count = {size}\n  triggers = {{ i = count.index }}\n}}\n'}


def pairs(size: int) -> Files:
    return {
        "main.tf": f"""
resource "null_resource" "a" {{
  count    = {size}
  triggers = {{ i = count.index }}
}}

resource "null_resource" "b" {{
  count    = {size}
  triggers = {{ a = null_resource.a[count.index].id }}
}}
"""
    }


def modules(size: int) -> Files:
    return {
        "main.tf": f"""
module "m" {{
  source = "./m"
  count  = {size}
  name   = "m-${{count.index}}"
}}

output "names" {{
  value = length(module.m[*].name)
}}
""",
        "m/main.tf": """
variable "name" {
  type = string
}

locals {
  name = upper(var.name)
}

resource "terraform_data" "r" {
  input = local.name
}

output "name" {
  value = terraform_data.r.input
}
""",
    }


def counted_data(size: int) -> Files:
    return {"main.tf": f'resource "terraform_data" "d" {{\n  count = {size}\n  input = count.index\n}}\n'}


def separate_blocks(size: int) -> Files:
    return {"main.tf": "".join(f'resource "terraform_data" "r{i}" {{\n  input = "v{i}"\n}}\n' for i in range(size))}


def chain(size: int) -> Files:
    links = (f'resource "terraform_data" "r{i}" {{\n  input = terraform_data.r{i - 1}.id\n}}\n' for i in range(1, size))
    return {"main.tf": 'resource "terraform_data" "r0" {}\n' + "".join(links)}


def evaluation(size: int) -> Files:
    """`size` locals of `try`, `merge`, `regex` and `for`, in groups of four."""
    groups = "".join(
        f"""
  tags_{i}  = merge(var.tags, {{ Name = "service-{i}", Index = {i} }})
  owner_{i} = try(local.tags_{i}.Owner, local.tags_{i}["Missing"], local.tags_{i}.Name)
  parts_{i} = regex("^([a-z]+)-([0-9]+)$", local.owner_{i})
  label_{i} = join(",", [for k, v in local.tags_{i} : format("%s=%s/%s", lower(k), v, local.parts_{i}[1])])
"""
        for i in range(size // 4)
    )
    labels = ", ".join(f"local.label_{i}" for i in range(size // 4))
    return {
        "main.tf": f"""
variable "tags" {{
  default = {{ Team = "platform", Stage = "production" }}
}}

locals {{{groups}}}

output "digest" {{
  value = sha256(join(";", [{labels}]))
}}
"""
    }


def splats(size: int) -> Files:
    """Each instance picks its own element from a splat and from a `for` over all of another resource."""
    picks = "[element(terraform_data.d[*].id, count.index), [for d in terraform_data.d : d.output][count.index]]"
    return _beside_counted(size, f'resource "terraform_data" "e" {{\n  count = {size}\n  input = {picks}\n}}\n')


def shared_list(size: int) -> Files:
    """Each module instance is given the same long list, through a conditional, to convert to its variable's type."""
    ids = "count.index < 0 ? [] : terraform_data.d[*].id"
    files = _beside_counted(size, f'module "m" {{\n  source = "./m"\n  count = {size}\n  ids = {ids}\n}}\n')
    return files | {"m/main.tf": 'variable "ids" {\n  type = set(string)\n}\n'}


def triggers(size: int) -> Files:
    lifecycle = "lifecycle { replace_triggered_by = [terraform_data.d] }"
    return _beside_counted(size, f'resource "terraform_data" "e" {{\n  count = {size}\n  {lifecycle}\n}}\n')


def keyed_moves(size: int) -> Files:
    """What stays in a configuration after a change from `for_each` to `count`."""
    blocks = (f'moved {{\n  from = terraform_data.d["k{i}"]\n  to = terraform_data.d[{i}]\n}}\n' for i in range(size))
    return _beside_counted(size, "".join(blocks))


def module_blocks(size: int) -> Files:
    blocks = (f'module "m{i}" {{\n  source = "./m"\n  name = "m-{i}"\n}}\n' for i in range(size))
    return modules(size) | {"main.tf": "".join(blocks)}


def _beside_counted(size: int, text: str) -> Files:
    return counted_data(size) | {"more.tf": text}
