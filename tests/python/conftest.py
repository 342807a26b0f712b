import re
import subprocess
import sys

import pytest


@pytest.fixture(scope="session")
def server():
    """The URL of a server with the default, measured cost."""
    command = [sys.executable, "-m", "nestsmith.serve", "--port", "0", "--max-sessions", "4"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield re.search(r"http://127\.0\.0\.1:\d+", process.stdout.readline())[0]
        finally:
            process.terminate()
