"""The manual's links resolve, and its files load. tests/api and tests/testing run library.md and testing.md."""

import re

import pytest
import yaml

from landform.config.loader import load_file
from landform.diagnostics import Source
from landform.install.cli_config import load_cli_config
from landform.rollout.file import load_rollout
from landform.rollout.zones.generated import read_fields
from tests.support.doc_examples import PAGES, ROOT, blocks, examples, prose
from tests.zones.support import a_project, rendered, stack_json, write_zone

RUN_ELSEWHERE = ("library.md", "testing.md")


def anchors(path):
    headings = re.findall(r"^#+ (.*)", prose(path), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_resolve():
    broken = []
    for page, path in PAGES.items():
        for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", re.sub(r"`[^`]*`", "", prose(path))):
            name, _, anchor = link.partition("#")
            target = path.parent / name if name else path
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append((page, link))
    assert broken == []


def test_the_readme_lists_every_page():
    listed = re.findall(r"^\| \[[^]]+\]\(docs/(.+?)\)", prose(PAGES["README.md"]), re.MULTILINE)
    assert {"README.md", *listed} == PAGES.keys()


def test_the_architecture_names_every_package():
    table = prose(PAGES["architecture.md"]).partition("## Packages")[2].partition("\n## ")[0]
    named = re.findall(r"`(\w+)`", " ".join(re.findall(r"^\| (.*?) \| ", table, re.MULTILINE)))
    assert sorted(named) == sorted(path.stem for path in (ROOT / "src/landform").glob("[a-z]*") if path.stem != "py")


def test_no_kind_of_example_goes_unchecked():
    kinds = {(page, kind) for page in PAGES if page not in RUN_ELSEWHERE for kind, _ in blocks(page)}
    assert {each for each in kinds if each[1] not in ("", "text", "sh", "hcl")} == {("landing-zones.md", "yaml")}


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page, "hcl") and page not in RUN_ELSEWHERE])
def test_hcl_loads(page, tmp_path):
    path = tmp_path / "example.hcl"
    for text in examples(page, "hcl"):
        path.write_text(text)
        if 'stack "' in text:
            for source in re.findall(r'source += "(.+?)"', text):
                (tmp_path / source).mkdir(exist_ok=True)
            assert list(load_rollout(path).stacks) == re.findall(r'stack "(\w+)"', text)
        elif "provider_installation" in text:
            assert load_cli_config({"TF_CLI_CONFIG_FILE": str(path), "HOME": str(tmp_path)}).warnings == []
        else:
            assert load_file(Source("main.tf", text)).warnings == []


def test_the_landing_zone_fragments_load(tmp_path):
    raw, imports, generated = examples("landing-zones.md", "yaml")
    bucket = {"name": "example-trials-data", "location": "US"}
    zone = write_zone(tmp_path, a_project("trials", storage_buckets=[bucket], **yaml.safe_load(raw)))
    assert "number" in stack_json(zone, "resources", "trials")["resource"]["google_storage_bucket_object"]

    (tmp_path / "teams").mkdir()
    (tmp_path / "teams/a.yaml").write_text(yaml.safe_dump({"projects": [a_project("team")]}))
    (tmp_path / "data-project.yaml").write_text((ROOT / "examples/landing-zone/data-project.yaml").read_text())
    files = rendered(write_zone(tmp_path, **yaml.safe_load(imports))).files
    assert {"example-team", "example-trials"} <= {name.partition("/")[0] for name in files}

    (tmp_path / "generated.yaml").write_text(generated)
    assert list(read_fields(tmp_path / "generated.yaml").projects) == ["example-trials"]
