"""Ways to read and check an exported template."""

import json
import re
import subprocess


def without_hash(id):
    return re.sub("(?:(?<=X)|(?<=RootDevice)|(?<=[0-9A-F]Subnet))[0-9A-F]{10}|(?<=gress)[0-9A-F]{8}$", "", id)


def readable(data):
    """In the notation of every_type.yaml."""
    match data:
        case {"Ref": target}:
            return f"<{without_hash(target)}>"
        case {"Fn::GetAtt": [target, attribute]}:
            return f"<{without_hash(target)}.{attribute}>"
        case {"Fn::Join": [separator, list(parts)]}:
            return separator.join(map(readable, parts))
        case dict():
            return {key: readable(item) for key, item in data.items()}
    return [readable(item) for item in data] if isinstance(data, list) else data


def entries(exported):
    return {
        f"{without_hash(id)} {entry['Type'].removeprefix('AWS::')}": entry
        for id, entry in exported.template["Resources"].items()
    }


def lint_errors(tools, directory, *exports):
    """cfn-lint is installed with moto. It takes seconds to start, so give it all templates at once."""
    paths = [directory / f"{at}.template" for at in range(len(exports))]
    for path, exported in zip(paths, exports, strict=True):
        path.write_text(exported.text)
    command = [tools.moto_server.with_name("cfn-lint"), "--format=json", "--regions=us-east-1", "--template", *paths]
    matches = json.loads(subprocess.run(command, capture_output=True, text=True, check=False).stdout)
    return [(each["Filename"], each["Message"]) for each in matches if each["Level"] == "Error"]
