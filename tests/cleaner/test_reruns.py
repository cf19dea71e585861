"""A second run changes what it must, and nothing else."""

import json
import resource
import shutil
import signal
import subprocess
import time

import pytest
from conftest import PROGRAM
from trees import CUDA, HIP, MANIFEST, NEEDS_SUPPORT, PRISTINE, make, read, stamps


def rewritten(hipwright, folder, *arguments):
    before = stamps(folder)
    hipwright("translate", *arguments)
    names = {name for name, stamp in stamps(folder).items() if before.get(name) != stamp}
    assert MANIFEST in names or PRISTINE not in names
    return names - {PRISTINE}


def test_only_changes_are_written(hipwright, tmp_path):
    files = {
        "a.h": '#include "b.h"\ncuComplex c;\n',
        "b.h": "",
        "c.h": "__CUDA_ARCH__",
        "d.txt": "1",
    }
    make(tmp_path / "src", files)
    command = (tmp_path / "out", "src", "-o", "out")
    assert rewritten(hipwright, *command) == {*files, MANIFEST}
    assert rewritten(hipwright, *command) == set()
    make(tmp_path / "src", {"d.txt": "2"})
    assert rewritten(hipwright, *command) == {"d.txt", MANIFEST}
    make(tmp_path / "src", {"b.h": "struct cuComplex {};\n"})
    assert rewritten(hipwright, *command) == {"a.h", "b.h", MANIFEST}
    assert rewritten(hipwright, *command, "--cuda-arch", "700") == {"c.h", MANIFEST}
    (tmp_path / "out/b.h").unlink()
    assert "b.h" in rewritten(hipwright, *command)


def test_outputs_go_with_their_sources(hipwright, tmp_path):
    make(
        tmp_path / "src", {"keep.h": CUDA, "sub/gone.h": NEEDS_SUPPORT, "was_file": "", "no.h": ""}
    )
    hipwright("translate", "src", "-o", "out")
    assert "hipwright_support/runtime.h" in read(tmp_path / "out")
    shutil.rmtree(tmp_path / "src/sub")
    (tmp_path / "src/was_file").unlink()
    make(tmp_path / "src", {"was_file/now.h": CUDA})
    hipwright("translate", "src", "-o", "out", "--exclude", "no.h")
    assert read(tmp_path / "out") == {"keep.h": HIP, "was_file/now.h": HIP}


def test_separate_runs_share_a_folder(hipwright, tmp_path):
    names = [f"{i}.h" for i in range(8)]
    make(tmp_path, dict.fromkeys(names, CUDA) | {"s.h": NEEDS_SUPPORT})
    hipwright("translate", "s.h", "-o", "out")
    runs = [subprocess.Popen([PROGRAM, "translate", n, "-qo", "out"], cwd=tmp_path) for n in names]
    assert [run.wait() for run in runs] == [0] * len(names)
    assert set(read(tmp_path / "out")) == {*names, "s.h", "hipwright_support/runtime.h"}
    hipwright("clean", "out")
    assert not (tmp_path / "out").exists()


def test_a_mistyped_source_removes_nothing(hipwright, tmp_path):
    make(tmp_path / "src", {"a.h": CUDA})
    hipwright("translate", "src", "-o", "out")
    hipwright("translate", "scr", "-o", "out", status=2)
    assert read(tmp_path / "out") == {"a.h": HIP}


def test_outputs_are_never_inputs(hipwright, tmp_path):
    make(tmp_path, {"a.h": CUDA, "lib/b.h": CUDA})
    for _ in range(2):
        hipwright("translate", "lib", "-o", "lib/hip")
        hipwright("translate", ".", "-o", "hip")
        hipwright("translate", ".", "-o", "build/other")
    assert read(tmp_path / "lib/hip") == {"b.h": HIP}
    assert read(tmp_path / "hip") == read(tmp_path / "build/other") == {"a.h": HIP, "lib/b.h": HIP}
    make(tmp_path, {"hip/a.h": "// moved\n" + CUDA})
    hipwright("translate", ".", "-o", "third")
    assert set(read(tmp_path / "third")) == {"a.h", "lib/b.h"}
    assert "holds only what" in hipwright("translate", "third", "-o", "x", status=2).stderr


def test_sources_are_not_an_output_folder(hipwright, tmp_path):
    make(tmp_path, {"src/a.h": CUDA, "src/src/a.h": "other"})
    assert "--in-place" in hipwright("translate", "src", "-o", "src", "--force", status=2).stderr
    hipwright("translate", "src/a.h", "-o", "src", "--force", status=2)
    assert "HW3004" in hipwright("translate", "src", "-o", ".", "--force", status=1).stderr
    assert read(tmp_path / "src") == {"a.h": CUDA, "src/a.h": "other"}


def test_edited_and_foreign_files_are_kept_unless_forced(hipwright, tmp_path):
    make(tmp_path / "src", {"edited.h": CUDA, "orphan.h": CUDA})
    hipwright("translate", "src", "-o", "out")
    theirs = {"edited.h": "mine", "orphan.h": "mine", "foreign.h": "mine"}
    make(tmp_path / "out", theirs)
    make(tmp_path / "src", {"foreign.h": CUDA, "new.h": CUDA})
    (tmp_path / "src/orphan.h").unlink()
    for _ in range(2):
        messages = hipwright("translate", "src", "-o", "out", status=1).stderr
        assert all(f"out/{name}: error: kept" in messages for name in theirs)
        assert read(tmp_path / "out") == theirs | {"new.h": HIP}
    hipwright("translate", "src", "-o", "out", "--force")
    assert read(tmp_path / "out") == dict.fromkeys(["edited.h", "foreign.h", "new.h"], HIP)


def test_no_link_leads_a_write_outside(hipwright, tmp_path):
    make(tmp_path, {"src/sub/a.h": CUDA, "src/b.h": CUDA, "outside/a.h": "a", "outside/b.h": "b"})
    (tmp_path / "out").mkdir()
    (tmp_path / "out/sub").symlink_to("../outside")
    (tmp_path / "out/b.h").symlink_to("../outside/b.h")
    assert "HW3003" in hipwright("translate", "src", "-o", "out", "--force", status=1).stderr
    assert read(tmp_path / "outside") == {"a.h": "a", "b.h": "b"}
    assert read(tmp_path / "out")["b.h"] == HIP


@pytest.mark.parametrize("command", [["translate", "src", "-o", "out"], ["clean", "out"]])
@pytest.mark.parametrize(
    "damage", ["truncated", "newer", "../victim.h", "absolute", "a/../../victim.h"]
)
def test_a_bad_manifest_stops_everything(hipwright, tmp_path, command, damage):
    make(tmp_path, {"src/a.h": CUDA, "victim.h": HIP})
    hipwright("translate", "src", "-o", "out")
    manifest = json.loads((tmp_path / "out" / MANIFEST).read_text())
    assert manifest["version"] == 1
    if damage == "newer":
        manifest["version"] = 2
    elif damage != "truncated":
        manifest["files"][0]["path"] = (
            str(tmp_path / "victim.h") if damage == "absolute" else damage
        )
    make(
        tmp_path / "out", {MANIFEST: json.dumps(manifest)[: 30 if damage == "truncated" else None]}
    )
    before = read(tmp_path, bookkeeping=True)
    assert MANIFEST in hipwright(*command, "--force", status=2).stderr
    assert read(tmp_path, bookkeeping=True) == before


def test_a_failed_write_leaves_the_old_file_whole(hipwright, tmp_path):
    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

    make(tmp_path / "src", {"big.h": CUDA})
    hipwright("translate", "src", "-o", "out")
    make(tmp_path / "src", {"big.h": CUDA * 1000, "small.h": CUDA})
    result = hipwright("translate", "src", "-o", "out", status=2, preexec_fn=limit_file_size)
    assert "cannot write big.h" in result.stderr
    assert set(read(tmp_path / "out", bookkeeping=True)) - {PRISTINE} == {
        "big.h",
        "small.h",
        MANIFEST,
    }
    assert read(tmp_path / "out") == {"big.h": HIP, "small.h": HIP}


@pytest.mark.parametrize("where", [["-o", "src/out"], ["--in-place"]])
def test_a_killed_run_is_repaired(hipwright, tmp_path, where):
    files = {f"{i // 50}/{i}.h": f"// {i}\n{CUDA}" for i in range(600)}
    make(tmp_path / "src", files)
    run = subprocess.Popen([PROGRAM, "translate", "src", *where], cwd=tmp_path)
    journal = tmp_path / ("src/out" if "-o" in where else "src") / ".hipwright-journal"
    while run.poll() is None and not journal.exists():
        time.sleep(0.001)
    run.kill()
    run.wait()
    assert all(text.endswith((CUDA, HIP)) for text in read(tmp_path / "src").values() if text)
    hipwright("translate", "src", *where)
    hipwright("clean", "src")
    assert read(tmp_path / "src", bookkeeping=True) == files


def test_a_moved_output_keeps_the_ports_of_other_sources(hipwright, tmp_path):
    make(tmp_path, {"src/a.h": CUDA, "other/b.h": CUDA, "deeper/x": ""})
    hipwright("translate", "src", "-o", "out")
    shutil.move(tmp_path / "out", tmp_path / "deeper")
    hipwright("translate", "other", "-o", "deeper/out")
    assert read(tmp_path / "deeper/out") == {"a.h": HIP, "b.h": HIP}


@pytest.mark.parametrize("second", ["lib", "lib/util.h"])
def test_a_namesake_does_not_replace_another_sources_port(hipwright, tmp_path, second):
    make(tmp_path, {"app/util.h": CUDA, "lib/util.h": CUDA * 2})
    hipwright("translate", "app", "-o", "out")
    said = hipwright("translate", second, "-o", "out", status=1).stderr
    assert "HW3004" in said and "app/util.h" in said
    assert read(tmp_path / "out") == {"util.h": HIP}
    hipwright("translate", second, "-o", "out", "--force")
    assert read(tmp_path / "out") == {"util.h": HIP * 2}


def test_a_namesake_takes_over_where_nothing_is_lost(hipwright, tmp_path):
    make(tmp_path, {"app/same.h": CUDA, "app/moved.h": CUDA, "lib/same.h": CUDA})
    hipwright("translate", "app", "-o", "out")
    (tmp_path / "app/moved.h").unlink()
    make(tmp_path, {"lib/moved.h": CUDA * 2})
    hipwright("translate", "lib", "-o", "out")
    assert read(tmp_path / "out") == {"same.h": HIP, "moved.h": HIP * 2}
