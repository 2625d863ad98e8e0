"""A zone's files: a `main.tf.json` for each stack, and the `rollout.hcl` that orders them."""

from landform.blueprints.rendered import Rendered
from landform.blueprints.tf_json import quote
from landform.blueprints.zones.compiler import Compiled
from landform.blueprints.zones.foundation import PROJECT
from landform.blueprints.zones.resources import owners_grant
from landform.blueprints.zones.stack import Stack, stack_name

ROLLOUT_FILE = "rollout.hcl"
_HEAD = """\
# Rendered from a landing zone. Change its YAML and render again.
format_version = 1

variable "deployer" {
  description = "The email address of whoever deploys. If it is empty, Google is asked."
  type        = string
  default     = ""

  validation {
    condition     = can(regex("^([^\\\\s:@]+@[^\\\\s:@]+)?$", var.deployer))
    error_message = "Give a bare email address, such as deployer@example.com."
  }
}
"""


def render_zone(compiled: Compiled) -> Rendered:
    files = {f"{stack.folder}/main.tf.json": stack.text() for stack in compiled.stacks}
    files[ROLLOUT_FILE] = "\n".join([_HEAD, *map(_block, compiled.stacks)])
    return Rendered(files, compiled.warnings)


def _block(stack: Stack) -> str:
    settings = {"source": quote(f"./{stack.folder}")}
    if stack.phase == "project":
        settings |= {"creates_backend": "true", "keep": "true"}
    else:
        settings["backend"] = f"{{ bucket = stack.{stack_name(stack.project, 'project')}.state_bucket }}"
    if stack.phase == "resources":
        settings["keep"] = f"[{quote(owners_grant(stack))}]"  # the deployer's own role is gone by then
    if stack.after:
        settings["depends_on"] = f"[{', '.join(f'stack.{name}' for name in stack.after)}]"
    lines = _aligned(settings)
    for name, entries in (("inputs", stack.inputs), ("adopt", _always_adopted(stack))):
        if entries:
            lines += ["", f"{name} = {{", *(f"  {line}" for line in _aligned(entries)), "}"]
    body = "".join(f"  {line}\n" if line else "\n" for line in lines)
    return f"stack {quote(stack.name)} {{\n{body}}}\n"


def _always_adopted(stack: Stack) -> dict[str, str]:
    if stack.phase != "project":
        return {}
    ids = {quote(address): quote(str(id_)) for address, id_ in stack.existing.items()}
    # Google answers 403 for a project that does not exist. The provider has two ways to say so.
    texts = ("or it may not exist", f'Project "{stack.project.project_id}": googleapi: Error 403')
    return ids | {quote(PROJECT): f"{{ id = {ids[quote(PROJECT)]}, missing = [{', '.join(map(quote, texts))}] }}"}


def _aligned(entries: dict[str, str]) -> list[str]:
    width = max(map(len, entries))
    return [f"{name.ljust(width)} = {value}" for name, value in entries.items()]
