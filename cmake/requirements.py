"""Prints the requirements that pyproject.toml lists under each name given, for `pip install -r`.

A name is a dependency group, an extra, or "dependencies".
"""

import sys
import tomllib
from pathlib import Path

settings = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())
project = settings["project"]
lists = project | project["optional-dependencies"] | settings["dependency-groups"]
for name in sys.argv[1:]:
    print(*lists[name], sep="\n")
