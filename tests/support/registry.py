"""A provider and module registry to serve with `https.serving`. tests/install has the real tofu use it too."""

import hashlib
import io
import platform
import sys
import tarfile
import zipfile

from tests.support.https import Response, Site, json_response

PLATFORM = f"{sys.platform}_{'amd64' if platform.machine() == 'x86_64' else 'arm64'}"
OTHER_PLATFORM = "windows_386"


def zip_of(files):
    """`files` maps names to text or bytes. Every entry is executable."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            info = zipfile.ZipInfo(name)
            info.external_attr = 0o100755 << 16
            archive.writestr(info, content)
    return buffer.getvalue()


def tar_of(files, links=(), compression="gz"):
    """`links` are pairs of a name and its target, and come first."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=f"w:{compression}") as archive:
        for name, target in links:
            info = tarfile.TarInfo(name)
            info.type, info.linkname = tarfile.SYMTYPE, target
            archive.addfile(info)
        for name, text in files.items():
            info = tarfile.TarInfo(name)
            info.size = len(text.encode())
            archive.addfile(info, io.BytesIO(text.encode()))
    return buffer.getvalue()


def provider_zip(type, version, platform=PLATFORM, executable=None):
    """Installing never runs a provider, so by default the executable is a few bytes."""
    content = executable or f"{type} {version} for {platform}"
    return zip_of({f"terraform-provider-{type}_v{version}": content, "docs/LICENSE": "none"})


class Registry(Site):
    def __init__(self, key):
        super().__init__()
        self.key = key
        self.token = None  # if set, the API refuses requests without it
        self._versions = {}
        services = {"providers.v1": "/v1/providers/", "modules.v1": "/v1/modules/"}
        self.routes["/.well-known/terraform.json"] = json_response(services)

    def respond(self, request):
        if self.token and request.path.startswith("/v1/") and request.authorization != f"Bearer {self.token}":
            return Response(status=401)
        return super().respond(request)

    def host_block(self, host):
        """CLI configuration that sends requests for another host's registry here."""
        services = "".join(f'    "{kind}.v1" = "{self.url}/v1/{kind}/"\n' for kind in ("providers", "modules"))
        return f'host "{host}" {{\n  services = {{\n{services}  }}\n}}\n'

    def add_provider(self, name, version, executable=None, keys=None, signer=None, **overrides):
        """Publish `NAMESPACE/TYPE` for two platforms. Returns the path of this platform's zip."""
        type = name.partition("/")[2]
        folder, stem = f"/files/{name}/{version}", f"terraform-provider-{type}_{version}"
        zips = {
            PLATFORM: provider_zip(type, version, PLATFORM, executable),
            OTHER_PLATFORM: provider_zip(type, version, OTHER_PLATFORM),
        }
        sums = {target: hashlib.sha256(data).hexdigest() for target, data in zips.items()}
        listing = "".join(f"{sums[target]}  {stem}_{target}.zip\n" for target in zips).encode()
        self.routes[f"{folder}/SHA256SUMS"] = Response(listing)
        self.routes[f"{folder}/SHA256SUMS.sig"] = Response((signer or self.key).sign(listing))
        armored = [self.key.armored()] if keys is None else keys
        platforms = [dict(zip(("os", "arch"), target.split("_"), strict=True)) for target in zips]
        for (target, data), where in zip(zips.items(), platforms, strict=True):
            self.routes[f"{folder}/{stem}_{target}.zip"] = Response(data)
            download = where | {
                "protocols": ["5.0"],
                "filename": f"{stem}_{target}.zip",
                "download_url": f"{folder}/{stem}_{target}.zip",
                "shasum": sums[target],
                "shasums_url": f"{folder}/SHA256SUMS",
                "shasums_signature_url": f"{folder}/SHA256SUMS.sig",
                "signing_keys": {"gpg_public_keys": [{"ascii_armor": key} for key in armored]},
            }
            path = f"/v1/providers/{name}/{version}/download/{where['os']}/{where['arch']}"
            self.routes[path] = json_response(download | overrides)
        versions = self._versions.setdefault(name, [])
        versions.append({"version": version, "protocols": ["5.0"], "platforms": platforms})
        self.routes[f"/v1/providers/{name}/versions"] = json_response({"versions": versions})
        return f"{folder}/{stem}_{PLATFORM}.zip"

    def add_module(self, name, version, files=None, location=None):
        """Publish `NAMESPACE/NAME/SYSTEM`: its files (or a tar.gz of them), or else where it is."""
        if files is not None:
            location = f"/files/{name}/{version}.tar.gz"
            self.routes[location] = Response(files if isinstance(files, bytes) else tar_of(files))
        answer = Response(status=204, headers=(("X-Terraform-Get", location),))
        self.routes[f"/v1/modules/{name}/{version}/download"] = answer
        versions = self._versions.setdefault(name, [])
        versions.append({"version": version})
        self.routes[f"/v1/modules/{name}/versions"] = json_response({"modules": [{"versions": versions}]})
