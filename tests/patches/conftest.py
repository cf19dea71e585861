"""A project with sources in src/, a port in hip/ and patches in patches/."""

import os
import subprocess

import pytest
import trees


def kernel(name, lines=16):
    """CUDA whose every line can be told from the others, and from other files'."""
    body = "".join(f"    {name}[{i}] = {i};\n" for i in range(lines))
    return f"int {name}_run(int *{name}) {{\n{body}    return cudaFree({name});\n}}\n"


class Project:
    kernel = staticmethod(kernel)

    def __init__(self, root, run):
        self.root = root
        self.run = run
        (root / "patches").mkdir(exist_ok=True)

    def write(self, files):
        trees.make(self.root, files)

    def text(self, path):
        return (self.root / path).read_bytes().decode("latin-1")

    def edit(self, path, old, new):
        text = self.text(path)
        assert old in text
        (self.root / path).write_bytes(text.replace(old, new, 1).encode("latin-1"))

    def hipwright(self, *args, status=0):
        return self.run(*args, status=status, cwd=self.root).stderr

    def translate(self, *args, output="hip", status=0):
        arguments = ["src", "-o", output, "--patches", "patches", *args]
        return self.hipwright("translate", *arguments, status=status)

    def save(self, name="edit", *args, status=0):
        arguments = ["hip", "--patches", "patches", "--name", name, *args]
        return self.hipwright("patch", "save", *arguments, status=status)

    def patch(self, action, *args, status=0):
        return self.hipwright("patch", action, *args, "--patches", "patches", status=status)

    def git(self, *args, cwd="."):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
        environment = os.environ | {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
        result = subprocess.run(
            ["git", *identity, "-c", "protocol.file.allow=always", *map(str, args)],
            cwd=self.root / cwd,
            env=environment,
            capture_output=True,
        )
        assert result.returncode == 0, result.stderr
        return result.stdout

    def commit(self, cwd="."):
        self.git("add", "-A", cwd=cwd)
        self.git("commit", "-qm", "Change", cwd=cwd)

    def tree(self, folder):
        root = self.root / folder
        return {
            name: (text, text is not None and (root / name).lstat().st_mode & 0o100)
            for name, text in trees.read(root).items()
        }

    def snapshot(self, folder="hip"):
        return trees.read(self.root / folder, bookkeeping=True), trees.stamps(self.root / folder)

    def conflict_files(self):
        return sorted(self.root.glob("patches/resolving/*/[!.]*"))

    def at(self, root):
        return Project(root, self.run)


@pytest.fixture
def project(tmp_path, hipwright):
    return Project(tmp_path, hipwright)


@pytest.fixture
def patched(project):
    """One patch, which changes the line of a[8] in a.cu."""
    project.write({"src/a.cu": kernel("a"), "src/b.cu": kernel("b")})
    project.translate()
    project.edit("hip/a.cu", "a[8] = 8", "a[8] = 800")
    project.save()
    return project
