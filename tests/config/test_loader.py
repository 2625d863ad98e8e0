import json

import pytest

from landform.addresses import BUILTIN_PROVIDER, OPENTOFU_REGISTRY, TERRAFORM_REGISTRY, Provider, Resource
from landform.config import loader
from landform.config.model import LocalProvider
from landform.diagnostics import Source
from landform.limits import MAX_MODULE_DEPTH
from landform.values.types import DYNAMIC, ListType
from landform.values.value import Attr, Index
from tests.config.projects import errors, load

A = Resource("managed", "terraform_data", "a")


def texts(body):
    return {name: attribute.expression.range.text for name, attribute in body.just_attributes().items()}


def test_which_files_are_read(tmp_path):
    broken = ["a.tf", "b.tf.json", ".hidden.tf", "c.tf~", "#c.tf#", "c.tf.bak", "dir.tf/x.tf"]
    config = load(tmp_path, "".join(f"@{name} ! " for name in broken) + "@a.tofu @b.tofu.json {} @a.tf.json {}")
    assert list(config.files) == ["a.tf.json", "a.tofu", "b.tofu.json", "main.tf"]


def test_an_empty_directory(tmp_path):
    assert loader.load_config(tmp_path).files == {}


def test_a_broken_link_is_not_taken_for_an_empty_file(tmp_path):
    (tmp_path / "gone.tf").symlink_to("nowhere")
    assert errors(tmp_path, "") == ["Failed to read file"]


def test_meta_arguments_leave_the_body(tmp_path):
    config = load(
        tmp_path,
        """provider null {;alias = "r";for_each = {};}
        resource terraform_data a {
          input = 1;count = 2;provider = null.r[count.index];depends_on = [a_b.c, "module.m"];_ { count = 3 }
          lifecycle {;prevent_destroy = "true";ignore_changes = [a["k"], b]
            replace_triggered_by = [a_b.c[count.index].id];}
          connection { host = self.id }
          provisioner local-exec {;when = destroy;on_failure = continue;command = "${path.module}${count.index}";}
        }""",
    )
    resource = config.root.module.resources[A]
    assert texts(resource.body) == {"input": "1", "count": "3"}
    assert (resource.provider.local, resource.provider.key.range.text) == (LocalProvider("null", "r"), "count.index")
    assert [reference.root for reference in resource.depends_on] == ["a_b", "module"]
    assert resource.ignore_changes == ((Attr("a"), Index("k")), (Attr("b"),))
    assert (resource.prevent_destroy, resource.create_before_destroy, resource.count.value) == (True, False, 2)
    (step,) = resource.provisioners
    assert (step.when, step.on_failure, list(texts(step.body))) == ("destroy", "continue", ["command"])
    assert [warning.summary for warning in config.warnings] == ["Quoted references are deprecated"]


def test_json_spells_everything_with_strings():
    lifecycle = {"ignore_changes": "all", "replace_triggered_by": ["a_b.c[each.key]"]}
    document = {
        "terraform": {"required_providers": {"null": {"configuration_aliases": ["null.x"]}}},
        "variable": {"v": {"type": "list", "default": ["${"], "description": "%{"}},
        "resource": {"terraform_data": {"a": {"provider": "null.x", "depends_on": ["a_b.c"], "lifecycle": lifecycle}}},
        "moved": [{"from": "a_b.c[0]", "to": 'a_b.c["k"]'}],
        "import": {"to": 'module.m["x"].a_b.c[each.key]', "id": "${each.value}", "for_each": {}},
    }
    config = loader.load_file(Source("main.tf.json", json.dumps(document)))
    module = config.root.module
    variable, resource, (imported,) = module.variables["v"], module.resources[A], module.imports
    assert (variable.type.type, variable.default.items, variable.description) == (ListType(DYNAMIC), ("${",), "%{")
    assert (str(resource.provider.local), resource.ignore_all_changes) == ("null.x", True)
    assert resource.replace_triggered_by[0].key.root == "each"
    assert (module.moved[0].source.key, module.moved[0].destination.key) == (0, "k")
    assert (imported.module[0][1].value, str(imported.resource), imported.key.root) == ("x", "a_b.c", "each")
    assert config.warnings == []


def test_overrides_merge_in_name_order(tmp_path):
    module = load(
        tmp_path,
        """variable v { default = "1" };locals {;a = 1;b = 1;}
        terraform {;required_version = "0.1";cloud {};required_providers {;a = "1.0";b = "1.0";};}
        resource terraform_data a {;x = 1;y = 1;lifecycle {;prevent_destroy = true;ignore_changes = [x];}
          provisioner one {};provisioner two {};}
        @a_override.tf variable v { type = number };locals { b = 2 };provider b {}
        terraform {;required_version = "> 1";backend local {};required_providers { b = "2.0" };}
        resource terraform_data a {;y = 2;lifecycle {;create_before_destroy = true;ignore_changes = [];}
          provisioner three {};}
        @override.tf.json {"resource": {"terraform_data": {"a": {"y": 3}}}}""",
    ).root.module
    resource = module.resources[A]
    assert texts(resource.body) == {"x": "1", "y": "3"}
    assert (resource.prevent_destroy, resource.create_before_destroy, len(resource.ignore_changes)) == (True, True, 1)
    assert [provisioner.type for provisioner in resource.provisioners] == ["three"]
    assert (module.variables["v"].default, module.backend.type) == (1, "local")
    assert [local.expression.value for local in module.locals.values()] == [1, 2]
    assert [entry.constraint for entry in module.required_providers.values()] == ["1.0", "2.0"]


def test_a_directory_is_read_once_and_a_saved_copy_replaces_the_disk(tmp_path):
    config = load(tmp_path, 'module a { source = "./m" };module b { source = "./x/../m/" } @m/a.tf locals { a = 1 }')
    assert config.root.children["a"].module is config.root.children["b"].module
    again = loader.load_config(tmp_path / "absent", files=config.files)
    assert (again.files, list(again.root.children["b"].module.locals)) == (config.files, ["a"])


def test_the_locator_decides_where_modules_are(tmp_path):
    asked = []

    def locate(path, call, caller):
        asked.append((path, call.source, call.version, caller))
        return "cache/" + "-".join(path)

    project = (
        'module a {;source = "n/m/p";version = "~> 1";} @cache/a/a.tf module b { source = "./b" } @cache/a-b/a.tf '
    )
    assert load(tmp_path, project, locate=locate).root.find(("a", "b")).module.directory == "cache/a-b"
    assert asked == [(("a",), "n/m/p", "~> 1", "."), (("a", "b"), "./b", "", "cache/a")]


def test_sources_are_evaluated_for_each_call(tmp_path):
    project = """variable v {};module a {;source = "./m";to = lower(var.v);};module b {;source = "./m";to = "y";}
        @m/a.tf variable to {};locals { path = "../${var.to}" };module inner { source = local.path } @x/a.tf @y/a.tf """
    root = load(tmp_path, project, variables={"v": "X"}).root
    assert [tree.module.calls["inner"].source for tree in root.children.values()] == ["../x", "../y"]
    assert root.find(("b", "inner")).module.directory == "y"
    assert errors(tmp_path, project) == ["No value for required variable"]


def test_a_module_that_calls_itself_through_a_link(tmp_path):
    (tmp_path / "again").symlink_to(".")
    assert errors(tmp_path, 'module m { source = "./again" }') == ["Module calls itself"]


@pytest.mark.parametrize(
    ("levels", "names", "summary"),
    [(MAX_MODULE_DEPTH + 1, "a", "Modules are nested too deeply"), (40, "ab", "Too many module calls")],
)
def test_limits(tmp_path, levels, names, summary):
    calls = "".join(f'module {name} {{ source = "./m" }};' for name in names)
    project = calls + "".join(f"@{'m/' * level}a.tf {calls}" for level in range(1, levels)) + f"@{'m/' * levels}a.tf "
    assert errors(tmp_path, project) == [summary]


def test_requirements_and_hosts(tmp_path):
    config = load(
        tmp_path,
        """terraform {;required_providers { dice = { source = "hashicorp/random", version = ">= 3" } };}
        resource terraform_data a {};resource null_resource a {};data tls_x a {};module m { source = "./m" }
        @m/a.tf provider random { version = "< 4" };provider tls {}
        terraform {;required_providers {
          null = { source = "registry.opentofu.org/hashicorp/null" }
          tls = { source = "registry.terraform.io/hashicorp/tls" };};}""",
    )
    null = Provider(OPENTOFU_REGISTRY, "hashicorp", "null")
    random, tls = (Provider(TERRAFORM_REGISTRY, "hashicorp", type) for type in ("random", "tls"))
    assert config.requirements == {BUILTIN_PROVIDER: (), null: (), tls: (), random: (">= 3", "< 4")}
    assert (config.hostless, config.root.module.provider_names["null"]) == ({random}, null)
    assert [block.is_proxy for block in config.root.children["m"].module.providers.values()] == [False, True]


def test_the_compatibility_level_can_be_set(tmp_path, monkeypatch):
    project = 'terraform { required_version = ">= 9.1" }'
    monkeypatch.setenv("LANDFORM_COMPATIBILITY_VERSION", "9.1.0")
    assert errors(tmp_path, project) == []
    monkeypatch.setenv("LANDFORM_COMPATIBILITY_VERSION", "latest")
    assert errors(tmp_path, project) == ["Invalid LANDFORM_COMPATIBILITY_VERSION"]
