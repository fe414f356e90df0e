import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

import voice_agent  # noqa: F401  Before NumPy, as in the command, so that it uses one thread.

ROOT = Path(__file__).parent.parent

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--data", default=str(ROOT.parent / "shared" / "data"), help="The public speech data.")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI has every real component, so there a skip is a failure."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"skipped in CI: {report.longrepr}"
    return report


@pytest.fixture(scope="session", autouse=True)
def _own_data_folder(tmp_path_factory):
    os.environ["VOICE_AGENT_DATA"] = str(tmp_path_factory.mktemp("data"))


@pytest.fixture(scope="session")
def data(request):
    folder = Path(request.config.getoption("--data"))
    if not folder.is_dir():
        pytest.skip("needs the public speech data: pass --data FOLDER")
    return folder


@pytest.fixture(scope="session")
def program():
    """Finds a program, or skips the test."""

    def find(name):
        path = shutil.which(name, path=os.pathsep.join([os.environ["PATH"], "/usr/sbin"]))
        return path or pytest.skip(f"needs {name}")

    return find


@pytest.fixture(scope="session")
def cli():
    """Runs `voice-agent` as a user would. With --json, `.lines` holds the parsed output."""

    def run(*arguments, stdin="", code=0, env=None):
        command = [sys.executable, str(ROOT / "run_agent.py"), *map(str, arguments)]
        done = subprocess.run(
            command, input=stdin, capture_output=True, text=True, timeout=300, env=os.environ | (env or {})
        )
        assert done.returncode == code, done.stderr
        assert "Traceback" not in done.stderr
        if "--json" in arguments:
            done.lines = [json.loads(line) for line in done.stdout.splitlines()]
        return done

    return run
