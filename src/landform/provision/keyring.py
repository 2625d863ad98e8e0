"""The private keys of one run, each read once, and the passphrase that opens them."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, TypeAlias

from landform.diagnostics import error

if TYPE_CHECKING:
    from asyncssh import SSHKey

PASSPHRASE = "LANDFORM_SSH_PASSPHRASE"
AskPassphrase: TypeAlias = Callable[[str], str]  # given a question


class Keyring:
    def __init__(self, ask: AskPassphrase | None = None) -> None:
        self._ask = ask
        self._answer = ""
        self._keys: dict[str, SSHKey | None] = {}

    def read(self, text: str, setting: str) -> "SSHKey | None":
        """None stands for a key that is still locked."""
        from landform.provision.ssh.key_text import read_private_key

        if text not in self._keys:
            self._keys[text] = read_private_key(text, setting)
        return self._keys[text]

    def unlock(self, text: str, setting: str, environ: Mapping[str, str], asking_for: str = "") -> "SSHKey":
        """Only a caller that says which object it is `asking_for` can cause the run's one question."""
        from landform.provision.ssh.key_text import unlock_private_key

        if (key := self.read(text, setting)) is not None:
            return key
        passphrase = environ.get(PASSPHRASE) or self._answer
        if not passphrase and asking_for and self._ask is not None:
            ask, self._ask = self._ask, None
            passphrase = self._answer = ask(f"Passphrase for the SSH {setting} of {asking_for}")
        if not passphrase:
            detail = f"{setting} needs a passphrase. Set {PASSPHRASE}, or put the key in ssh-agent and leave it out."
            raise error("SSH key is locked", detail)
        if (key := unlock_private_key(text, passphrase, setting)) is None:
            source = PASSPHRASE if environ.get(PASSPHRASE) else "The passphrase"
            detail = f"{source} does not open {setting}. A run has one passphrase; put other keys in ssh-agent."
            raise error("Wrong SSH passphrase", detail)
        self._keys[text] = key
        return key
