"""Providers from folders on this machine, and sharing a directory with the peers."""

import os
import random
import shutil

import pytest

from landform.addresses import Provider
from landform.install import hashes
from landform.install.installed import override_warnings
from tests.support.registry import PLATFORM, provider_zip

TOFU, TERRAFORM = "registry.opentofu.org", "registry.terraform.io"
LOCK = ".terraform.lock.hcl"


def put_unpacked(root, address, version, content="program"):
    path = root / address / version / PLATFORM / f"terraform-provider-{address.rpartition('/')[2]}_v{version}"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content)
    return path


def put_packed(root, address, version):
    type = address.rpartition("/")[2]
    (root / address).mkdir(parents=True, exist_ok=True)
    (root / address / f"terraform-provider-{type}_{version}_{PLATFORM}.zip").write_bytes(provider_zip(type, version))


@pytest.fixture
def mirror(tmp_path, configure):
    (tmp_path / "mirror").mkdir()
    configure(f'provider_installation {{ filesystem_mirror {{ path = "{tmp_path / "mirror"}" }} }}')
    return tmp_path / "mirror"


def test_tofu_plans_after_our_init_and_would_write_the_same_lock_file(folder):
    folder.require("hashicorp/random", "< 4.0, >= 3, ~> 3.1", name="random")
    folder.write("more.tf", 'resource "null_resource" "a" {}')
    folder.init()
    assert "1 to add" in folder.tofu("plan", "-no-color").stdout
    ours = folder.lock_body()
    (folder.path / LOCK).unlink()
    folder.tofu("init")
    assert folder.lock_body() == ours


@pytest.mark.parametrize("peer", ["tofu", "terraform"])
def test_a_directory_that_a_peer_initialised_works_as_it_is(folder, configure, peer):
    folder.call("./child")
    folder.write("child/main.tf", 'resource "null_resource" "a" {}')
    folder.run(peer, "init")
    before = folder.read(LOCK), folder.read(".terraform/modules/modules.json")
    configure("provider_installation {}")
    [found] = folder.installed().values()
    assert found.executable.samefile(folder.tools.provider("null"))
    assert folder.init() == []
    assert (folder.read(LOCK), folder.read(".terraform/modules/modules.json")) == before


def test_a_new_provider_follows_the_registry_that_the_lock_file_names(folder):
    folder.write("main.tf", 'resource "null_resource" "a" {}')
    folder.terraform("init")
    heading = folder.read(LOCK).partition("\n")[0]
    folder.write("more.tf", 'resource "time_static" "a" {}')
    folder.init()
    assert list(folder.versions()) == [f"{TERRAFORM}/hashicorp/null", f"{TERRAFORM}/hashicorp/time"]
    assert folder.read(LOCK).startswith(heading)
    folder.terraform("plan")


def test_constraints_are_written_as_tofu_writes_them(folder, mirror):
    chance = random.Random(7)
    terms = [
        "> 1",
        ">= 1.5",
        ">= 2",
        ">= 2.0.0",
        "2.0.0",
        "= 2.0",
        "~> 2",
        "~> 2.0",
        "~> 2.0.0",
        "<= 2",
        "< 3",
        "!= 1.5",
    ]
    entries = []
    for index in range(25):
        put_unpacked(mirror, f"{TOFU}/acme/p{index}", "2.0.0")
        constraint = ", ".join(chance.sample(terms, chance.randint(1, 6)))
        entries.append(f'p{index} = {{ source = "acme/p{index}", version = "{constraint}" }}\n')
    folder.write("main.tf", f"terraform {{\nrequired_providers {{\n{''.join(entries)}}}\n}}\n")
    folder.tofu("init")
    theirs = folder.lock_body()
    (folder.path / LOCK).unlink()
    folder.init()
    assert folder.lock_body() == theirs


@pytest.mark.parametrize("host", [TOFU, TERRAFORM])
@pytest.mark.parametrize("put", [put_packed, put_unpacked])
def test_the_newest_allowed_version_is_found_under_either_host(folder, mirror, host, put):
    for version in ("1.2.0", "1.10.0", "1.11.0-rc1", "2.0.0"):
        put(mirror, f"{host}/acme/thing", version)
    (mirror / host / "acme/thing/latest" / PLATFORM).mkdir(parents=True)
    folder.require("acme/thing", "~> 1.0")
    assert folder.init() == ["Incomplete lock file information for providers"]
    assert folder.versions() == {f"{host}/acme/thing": "1.10.0"}
    assert folder.installed()[Provider(TERRAFORM, "acme", "thing")].executable.name.endswith("_v1.10.0")
    assert (folder.data_dir / "providers" / host / "acme/thing/1.10.0" / PLATFORM).is_symlink()


def test_tofu_agrees_on_the_hash_of_a_packed_provider(folder, mirror):
    put_packed(mirror, f"{TOFU}/acme/thing", "1.0.0")
    folder.require("acme/thing")
    folder.init()
    shutil.rmtree(folder.data_dir)
    folder.tofu("init", "-lockfile=readonly")


def test_a_host_that_is_spelled_out_is_not_swapped(folder, mirror):
    put_unpacked(mirror, f"{TOFU}/acme/thing", "1.0.0")
    folder.require(f"{TERRAFORM}/acme/thing")
    assert f"was not found. Looked in: {mirror}" in folder.refusal()


def test_the_lock_holds_until_upgrade(folder, mirror):
    put_unpacked(mirror, f"{TOFU}/acme/thing", "1.0.0")
    folder.require("acme/thing")
    assert "landform init" in folder.refusal(folder.installed)
    folder.init()
    old = folder.locks()[f"{TOFU}/acme/thing"]
    put_unpacked(mirror, f"{TOFU}/acme/thing", "2.0.0")
    shutil.rmtree(folder.data_dir)
    assert "is not installed" in folder.refusal(folder.installed)
    folder.init()
    assert list(folder.locks().values()) == [old]
    folder.require("acme/thing", ">= 2")
    assert "init -upgrade" in folder.refusal()
    assert "init -upgrade" in folder.refusal(folder.installed)
    folder.init(upgrade=True)
    [new] = folder.locks().values()
    assert str(new.version) == "2.0.0" and new.hashes.isdisjoint(old.hashes)
    folder.require("acme/thing", ">= 3")
    assert "the newest are 1.0.0, 2.0.0" in folder.refusal(upgrade=True)


def test_a_changed_binary_is_noticed_even_with_its_size_and_time_kept(folder, mirror):
    program = put_unpacked(mirror, f"{TOFU}/acme/thing", "1.0.0", "honest")
    folder.require("acme/thing")
    folder.init()
    assert folder.installed()
    before = program.stat()
    program.write_text("forged")
    os.utime(program, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert "matches none of the checksums" in folder.refusal(folder.installed)
    assert "matches none of the checksums" in folder.refusal()
    assert "matches none of the checksums" in folder.refusal(upgrade=True)


def test_a_file_is_hashed_once_for_all_directories(folder, mirror, monkeypatch):
    program = put_unpacked(mirror, f"{TOFU}/acme/thing", "1.0.0")
    hashed, real = [], hashes._sha256
    monkeypatch.setattr(hashes, "_sha256", lambda path: hashed.append(path) or real(path))
    for each in (folder, folder.sibling("second")):
        each.require("acme/thing")
        each.init()
        assert each.installed()
    assert hashed == [program]


def test_an_unusable_cache_does_not_stop_init(folder, mirror, monkeypatch):
    put_packed(mirror, f"{TOFU}/acme/thing", "1.0.0")
    monkeypatch.setenv("LANDFORM_CACHE_DIR", str(folder.write("a-file", "") / "cache"))
    folder.require("acme/thing")
    folder.init()
    assert folder.installed()


def test_entries_of_the_other_registry_stay_and_unused_ones_go(folder, mirror):
    put_unpacked(mirror, f"{TOFU}/acme/thing", "1.0.0")
    addresses = [f"{TOFU}/acme/thing", f"{TOFU}/acme/gone", f"{TERRAFORM}/acme/thing", f"{TERRAFORM}/acme/theirs"]
    folder.write(LOCK, "".join(f'provider "{each}" {{\r\n  version = "1.0.0"\r\n}}\r\n' for each in addresses).encode())
    folder.require("acme/thing")
    folder.init()
    assert {name: len(lock.hashes) for name, lock in folder.locks().items()} == {
        f"{TOFU}/acme/thing": 1,
        f"{TERRAFORM}/acme/thing": 0,
        f"{TERRAFORM}/acme/theirs": 0,
    }
    assert b"\n" not in (folder.path / LOCK).read_bytes().replace(b"\r\n", b"")


def test_a_linked_lock_file_stays_linked(folder, mirror):
    put_unpacked(mirror, f"{TOFU}/acme/thing", "1.0.0")
    (folder.path / LOCK).symlink_to(folder.write("shared.hcl", ""))
    folder.require("acme/thing")
    folder.init()
    assert "acme/thing" in folder.read("shared.hcl")


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ('provider "acme/thing" {\n version = "1.0.0"\n}', "HOST/NAMESPACE/TYPE"),
        ('provider "a.test/acme/thing" {}', "no version"),
        ('provider "a.test/acme/thing" {\n version = "../1"\n}', "Expected a version"),
        ('provider "a.test/acme/thing" {\n version = var.v\n}', "plain string"),
        ('provider "a.test/acme/thing" {\n version = "1.0.0"\n hashes = []\n}', "one or more"),
        ('provider "a.test/acme/thing" {\n version = "1.0.0"\n hashes = ["abc"]\n}', "scheme"),
        ('provider "a.test/acme/thing" {\n version = "1.0.0"\n}\n' * 2, "two entries"),
        ('# heading\rprovider "a.test/acme/thing" {}\r', "CR alone"),
        ("<<<<<<< HEAD\n", f"{LOCK}:1"),
    ],
)
def test_a_damaged_lock_file_is_refused_and_kept(folder, mirror, text, problem):
    folder.write(LOCK, text)
    folder.require("acme/thing")
    assert problem in folder.refusal()
    assert (folder.path / LOCK).read_bytes() == text.encode()


def test_readonly_never_writes(folder, mirror):
    put_unpacked(mirror, f"{TOFU}/acme/thing", "1.0.0")
    folder.require("acme/thing")
    assert "has no entry for acme/thing" in folder.refusal(readonly=True)
    folder.init()
    before = folder.read(LOCK)
    assert folder.init(readonly=True) == []
    assert "Conflicting options" in folder.refusal(readonly=True, upgrade=True)
    folder.require("acme/thing", ">= 1")
    assert folder.init(readonly=True) == ["Provider lock file not updated"]
    folder.write("main.tf", "")
    assert "Nothing needs" in folder.refusal(readonly=True)
    assert folder.read(LOCK) == before


def test_providers_that_only_the_state_needs(folder, mirror):
    put_unpacked(mirror, f"{TOFU}/acme/thing", "1.0.0")
    put_unpacked(mirror, f"{TOFU}/acme/old", "3.0.0")
    folder.require("acme/thing")
    old = Provider(TERRAFORM, "acme", "old")
    state = [old, Provider(TOFU, "acme", "thing"), Provider("terraform.io", "builtin", "terraform")]
    folder.init(state)
    assert set(folder.installed(state)) == {old, Provider(TERRAFORM, "acme", "thing")}


def test_plugin_dirs_replace_every_other_source(folder, mirror):
    put_unpacked(mirror, f"{TOFU}/acme/thing", "2.0.0")
    put_unpacked(folder.path / "plugins", f"{TERRAFORM}/acme/thing", "1.0.0")
    folder.require("acme/thing")
    folder.init(plugin_dirs=["absent", "plugins"])
    assert folder.versions() == {f"{TERRAFORM}/acme/thing": "1.0.0"}


@pytest.mark.parametrize(
    "place", ["project/terraform.d/plugins", "home/.terraform.d/plugins", "home/.local/share/terraform/plugins"]
)
def test_a_provider_in_a_usual_folder_is_never_fetched(folder, registry, tmp_path, place):
    registry.add_provider("acme/thing", "2.0.0")
    put_unpacked(tmp_path / place, f"{registry.host}/acme/thing", "1.0.0")
    folder.require(f"{registry.host}/acme/thing")
    folder.init()
    assert list(folder.versions().values()) == ["1.0.0"]
    assert registry.requests == []


def test_an_installed_copy_serves_when_no_source_has_the_provider(folder, mirror):
    program = put_unpacked(folder.data_dir / "providers", f"{TERRAFORM}/acme/thing", "1.0.0")
    folder.require("acme/thing")
    assert "Using a provider that was already installed" in folder.init()
    assert [found.executable for found in folder.installed().values()] == [program]


def test_include_and_exclude_choose_the_mirror(folder, configure):
    for name in ("thing", "other"):
        put_unpacked(folder.path / "a", f"{TOFU}/acme/{name}", "1.0.0")
        put_unpacked(folder.path / "b", f"{TOFU}/acme/{name}", "2.0.0")
    configure(f"""provider_installation {{
      filesystem_mirror {{
        path    = "a"
        include = ["acme/*"]
      }}
      filesystem_mirror {{
        path    = "b"
        include = ["*/acme/*"]
        exclude = ["{TERRAFORM}/acme/thing"]
      }}
    }}""")
    for name, version in (("thing", "1.0.0"), ("other", "2.0.0")):
        folder.require(f"acme/{name}")
        folder.init()
        assert folder.versions() == {f"{TOFU}/acme/{name}": version}
    folder.require("someone/else")
    assert "No method in the CLI configuration" in folder.refusal()


def test_a_development_override_needs_no_init_and_no_lock(folder, configure):
    program = folder.write("build/terraform-provider-thing", "")
    configure(f'provider_installation {{\n dev_overrides {{\n "acme/thing" = "{program.parent}"\n }}\n}}')
    folder.require("acme/thing", "9.9.9")
    [found] = folder.installed().values()
    assert (found.executable, found.package_hash) == (program, None)
    assert folder.init() == [warning.summary for warning in override_warnings(folder.installed())] != []
    assert folder.locks() == {}
    program.unlink()
    assert "Provider executable not found" in folder.refusal(folder.installed)
