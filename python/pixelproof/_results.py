"""Writes result files, which `pixelproof report` and `compare` read."""

import json
import os
import sys
import tempfile
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from . import _core


def save_results(
    path: str | os.PathLike[str], context: dict[str, Any], **sections: list[dict[str, Any]]
) -> None:
    """Replaces the file in one step."""
    usual = {
        "date": datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
        "pixelproof": _core.version,
        "command": [Path(sys.argv[0]).name, *sys.argv[1:]],
        "backend": _core.default_backend(),
        "device": _core.device_name(),
    }
    document = {"schema": "pixelproof-results", "version": 1, "context": usual | context, **sections}
    with tempfile.TemporaryDirectory(dir=Path(path).parent) as folder:
        draft = Path(folder) / "draft"
        draft.write_text(json.dumps(document, indent=1) + "\n")
        draft.replace(path)
