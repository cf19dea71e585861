"""Python imports this at its start in a build, in place of any other of its name."""

import importlib.machinery
import importlib.util
import os
import sys

sys.dont_write_bytecode, _before = True, sys.dont_write_bytecode
import hipwright_packages  # noqa: E402
import hipwright_torch  # noqa: E402

sys.dont_write_bytecode = _before
hipwright_torch.install()
if "HIPWRIGHT_PACKAGES" in os.environ:
    hipwright_packages.use_own_folder(os.environ["HIPWRIGHT_PACKAGES"])
    if sys.stderr:  # where the emulator reports a fault, even while pytest captures the output
        os.environ["HIPWRIGHT_FIRST_STDERR"] = f"{os.dup(2)} {os.fstat(2).st_ino}"

_others = [folder for folder in sys.path if folder != os.path.dirname(__file__)]
_hidden = importlib.machinery.PathFinder.find_spec(__name__, _others)
if _hidden and _hidden.loader:
    sys.modules[__name__] = importlib.util.module_from_spec(_hidden)
    _hidden.loader.exec_module(sys.modules[__name__])
