"""Keeps what is built for an emulated device out of the user's Python environment."""

import os
import site
import sys


def is_installer() -> bool:
    names = (os.path.basename(word) for word in sys.orig_argv[1:4])
    return any(
        name.rstrip("0123456789.") in ("pip", "__pip-runner__.py", "setup.py") for name in names
    )


def use_own_folder(folder: str) -> None:
    """To an installer it is a virtual environment, which also sees what is installed outside."""
    packages = os.path.join(folder, "lib/python{}.{}/site-packages".format(*sys.version_info))
    os.makedirs(packages, exist_ok=True)
    before = sys.path[:]
    site.addsitedir(packages)
    added = sys.path[len(before) :]
    first = next((i for i, path in enumerate(before) if path.endswith("-packages")), len(before))
    sys.path[:] = before[:first] + added + before[first:]
    if is_installer():
        sys.prefix = sys.exec_prefix = folder
        sys.modules.pop("sysconfig", None)
