"""`test` gives OpenTofu's verdicts."""

from tests.testing.suites import JSON_SUITE, MODULE, SUITES


def verdicts(result):
    found = {}
    for line in result.json_lines():
        if line["type"] == "test_run":
            found.setdefault(line["test_run"]["path"], []).append(line["test_run"]["status"])
    return {path: " ".join(statuses) for path, statuses in found.items()}


def test_verdicts_are_those_of_opentofu(project):
    files = {f"tests/{name}.tftest.hcl": text for name, (_, text) in SUITES.items()}
    expected = {f"tests/{name}.tftest.hcl": statuses for name, (statuses, _) in SUITES.items()}
    results = {}
    for tool in ("landform", "tofu"):
        place = project.sibling(tool)
        place.write_files({**MODULE, **files, "json.tftest.json": JSON_SUITE})
        place.run(tool, "init")
        results[tool] = place.run(tool, "test", "-json", "-var=flag=flag", code=1)
        assert not list(place.path.rglob("*.tfstate"))
    assert verdicts(results["tofu"]) == {**expected, "json.tftest.json": "pass"}
    assert verdicts(results["landform"]) == verdicts(results["tofu"])
    ours, theirs = (result.json_lines()[-1] for result in results.values())
    assert (ours["@message"], ours["test_summary"]) == (theirs["@message"], theirs["test_summary"])
    assert "hunter2" not in results["landform"].output
