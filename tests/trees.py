"""Makes and reads small file trees, for tests."""

import os

CUDA = "int release(void *p) { return cudaFree(p); }\n"
HIP = "int release(void *p) { return hipFree(p); }\n"
NEEDS_SUPPORT = "cudaGraphExecUpdateResultInfo info;\n"
MANIFEST = ".hipwright-manifest.json"
PRISTINE = ".hipwright-pristine"


def make(root, files):
    for name, text in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode() if isinstance(text, str) else text)


def read(root, bookkeeping=False):
    """Each file's text, each link's target after an arrow, and None for an empty folder."""
    found = {}
    for path in root.rglob("*"):
        name = str(path.relative_to(root))
        if ".hipwright" in name and not bookkeeping:
            continue
        if path.is_symlink():
            found[name] = f"-> {os.readlink(path)}"
        elif path.is_file():
            found[name] = path.read_bytes().decode("latin-1")
        elif path.is_dir() and not any(path.iterdir()):
            found[name] = None
    return found


def stamps(root):
    return {
        str(path.relative_to(root)): (path.lstat().st_ino, path.lstat().st_mtime_ns)
        for path in root.rglob("*")
        if not path.is_dir()
    }
