"""Providers in a local folder, as zip files or unpacked."""

from pathlib import Path

from landform.addresses import Provider
from landform.config.versions import Version
from landform.install.packages import Package, valid_versions


class FilesystemMirror:
    def __init__(self, root: Path) -> None:
        self.root = root

    def versions(self, names: tuple[Provider, ...]) -> list[Version]:
        return [package.version for package in self._packages(names)]

    def package(self, names: tuple[Provider, ...], version: Version, platform: str) -> Package | None:
        return next((p for p in self._packages(names) if (p.version, p.platform) == (version, platform)), None)

    def _packages(self, names: tuple[Provider, ...]) -> list[Package]:
        # Each host's builds differ, so the second name counts only where the first is absent.
        return next(filter(None, map(self._scan, names)), [])

    def _scan(self, provider: Provider) -> list[Package]:
        folder = self.root.joinpath(*provider)
        prefix = f"terraform-provider-{provider.type}_"
        found = [(path.parent.name, path.name, path) for path in sorted(folder.glob("*/*_*")) if path.is_dir()]
        for path in sorted(folder.glob(f"{prefix}*.zip")):
            text, _, platform = path.stem.removeprefix(prefix).partition("_")
            found.append((text, platform, path))
        return [
            Package(provider, version, platform, path)
            for text, platform, path in found
            for version in valid_versions([text])
        ]

    def __str__(self) -> str:
        return str(self.root)
