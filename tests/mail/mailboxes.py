"""Mailboxes for the tests and the benchmark, and a real Dovecot to serve them."""

import contextlib
import getpass
import grp
import hashlib
import os
import pwd
import socket
import subprocess
import tempfile
import time
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from pathlib import Path

import trustme

PASSWORD = "correct horse"


def message(sender="Kim Parker", subject="Lunch", text="At noon.", number=0):
    sent = format_datetime(datetime(2026, 1, 5, 9, tzinfo=UTC) + timedelta(minutes=number))
    return f"From: {sender} <someone@example.org>\nSubject: {subject}\nDate: {sent}\n\n{text}\n".encode()


def write_maildir(path, messages, seen=()):
    for place in ("cur", "new", "tmp"):
        (path / place).mkdir(parents=True, exist_ok=True)
    for number, raw in enumerate(messages):
        name = f"{1_700_000_000 + number}.M{number}.test"
        (path / (f"cur/{name}:2,S" if number in seen else f"new/{name}")).write_bytes(raw)
    return path


def write_mbox(path, messages, seen=()):
    postmark = b"From someone@example.org Mon Jan  5 09:00:00 2026\n"
    with path.open("wb") as mbox:
        for number, raw in enumerate(messages):
            status = b"Status: RO\n" if number in seen else b""
            mbox.write(postmark + status + raw.replace(b"\nFrom ", b"\n>From ") + b"\n")
    return path


def snapshot(path):
    """Every file's name, time of change and content."""
    files = [path] if path.is_file() else filter(Path.is_file, path.rglob("*"))
    return {file: (file.stat().st_mtime_ns, hashlib.sha256(file.read_bytes()).digest()) for file in files}


@dataclass
class Dovecot:
    url: str
    port: int
    authority: Path
    """The certificate to trust."""

    @property
    def environment(self):
        return {"VOICE_AGENT_MAIL_PASSWORD": PASSWORD, "SSL_CERT_FILE": str(self.authority)}


@contextlib.contextmanager
def dovecot(program, fill):
    """Serves, on loopback, the Maildir that `fill` writes at the path it is given."""
    # Dovecot will not read mail as root, and its other users cannot enter pytest's folders.
    as_root = os.geteuid() == 0
    owner = pwd.getpwnam("nobody" if as_root else getpass.getuser())
    with tempfile.TemporaryDirectory() as name, socket.socket() as probe:
        home = Path(name)
        home.chmod(0o755)
        fill(home / "mail")
        for path in [home / "mail", *(home / "mail").rglob("*")]:
            os.chown(path, owner.pw_uid, owner.pw_gid)
        authority = trustme.CA()
        authority.cert_pem.write_to_path(home / "authority.pem")
        authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(home / "server.pem")
        (home / "users").write_text(f"alex@example.org:{{PLAIN}}{PASSWORD}\n")
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
        probe.close()
        group = grp.getgrgid(owner.pw_gid).gr_name
        users = f"default_internal_user = {owner.pw_name}\ndefault_login_user = {owner.pw_name}\n"
        (home / "dovecot.conf").write_text(
            ("" if as_root else f"{users}default_internal_group = {group}\n")
            + _CONFIGURATION.format(home=home, port=port, uid=owner.pw_uid, gid=owner.pw_gid)
        )
        server = subprocess.Popen([program, "-F", "-c", home / "dovecot.conf"])
        try:
            _wait_for(port, server)
            yield Dovecot(f"imaps://alex@example.org@127.0.0.1:{port}", port, home / "authority.pem")
        finally:
            server.terminate()
            server.wait()


def _wait_for(port, server):
    for _ in range(600):
        assert server.poll() is None, "Dovecot stopped"
        with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return
        time.sleep(0.05)
    raise TimeoutError("Dovecot did not start")


_CONFIGURATION = """
base_dir = {home}/run
state_dir = {home}/state
log_path = {home}/log
protocols = imap
listen = 127.0.0.1
ssl = required
ssl_cert = <{home}/server.pem
ssl_key = <{home}/server.pem
auth_failure_delay = 0
auth_mechanisms = plain xoauth2
first_valid_uid = 1
mail_location = maildir:{home}/mail
passdb {{
  driver = passwd-file
  args = {home}/users
}}
userdb {{
  driver = static
  args = uid={uid} gid={gid} home={home}/mail
}}
service anvil {{
  chroot =
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
service imap-login {{
  chroot =
  inet_listener imap {{
    port = 0
  }}
  inet_listener imaps {{
    port = {port}
  }}
}}
"""
