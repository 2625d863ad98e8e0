"""The source that is shown with a diagnostic."""


def test_a_fault_inside_a_json_string_shows_its_whole_line(project):
    line = r'  "output": {"o": {"value": "\"é\u00e9\ud83d\ude00\" ${var.absent}"}}'
    text = f"{{\n{line}\n}}\n"
    project.write("main.tf.json", text)
    [problem] = project.landform("validate", "-json", code=1).json()["diagnostics"]
    snippet, where = problem["snippet"], problem["range"]
    assert snippet["code"] == line
    assert line.encode()[snippet["highlight_start_offset"] : snippet["highlight_end_offset"]] == b"var.absent"
    assert text.encode()[where["start"]["byte"] : where["end"]["byte"]] == b"var.absent"
