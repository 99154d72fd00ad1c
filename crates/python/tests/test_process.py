"""Threads, Ctrl-C, imports and the command."""

import json
import signal
import subprocess
import sys
import sysconfig
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest
from ulpcmp import compare

COMMAND = Path(sysconfig.get_path("scripts")) / "ulpcmp"


def test_threads_change_nothing():
    expected = np.random.default_rng(4).standard_normal(5 << 20, dtype=np.float32)
    actual = expected.astype(np.float16)
    actual[-1] = 99
    assert compare(actual, expected).to_dict() == compare(actual, expected, threads=1).to_dict()


@pytest.mark.parametrize(
    "call",
    [
        "ulpcmp.all_close(endless, endless)",
        "ulpcmp.compare(endless, endless, threads=1)",
        "ulpcmp.Accumulator().update(endless, endless)",
    ],
)
def test_other_threads_run_and_ctrl_c_is_answered(call):
    """The call would take hours. Only a thread that gets the GIL meanwhile can send the signal."""
    script = f"""
import _thread, signal, threading, numpy, ulpcmp
signal.signal(signal.SIGINT, signal.default_int_handler)  # A job in the background starts without it.
endless = numpy.broadcast_to(1.0, (1 << 22, 1 << 22))
ulpcmp.all_close(1, 1)
threading.Timer(0.2, _thread.interrupt_main).start()
{call}
"""
    ended = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=60)
    assert ended.returncode == -signal.SIGINT
    assert "KeyboardInterrupt" in ended.stderr
    assert "panicked" not in ended.stderr


def test_only_numpy_is_imported_and_not_by_the_command():
    script = """
import sys, ulpcmp.__main__
assert "numpy" not in sys.modules
ulpcmp.assert_close([1.0], [1.0])
assert not {"torch", "jax", "ml_dtypes", "dask", "matplotlib"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("a.npy", lambda path, array: np.save(path, np.asfortranarray(array))),
        ("a.npz", lambda path, array: np.savez(path, array)),
        ("a.npz", lambda path, array: np.savez_compressed(path, array.view(np.int16))),
        ("a.bin", lambda path, array: array.tofile(path)),
        ("a.csv", lambda path, array: np.savetxt(path, array.astype(float), "%g", ",")),
    ],
)
def test_the_command_gives_the_same_json_for_the_files_of_numpy(tmp_path, name, save):
    expected = np.random.default_rng(5).standard_normal((30, 40), dtype=np.float32)
    actual = np.roll(expected, 1, axis=1).astype(ml_dtypes.bfloat16)
    np.save(tmp_path / "e.npy", expected.astype(">f4"))
    save(tmp_path / name, actual)
    ended = subprocess.run(
        [COMMAND, "e.npy", name, "--json", "--actual-type", "bf16"], cwd=tmp_path, capture_output=True
    )
    (tensor,) = json.loads(ended.stdout)["tensors"]
    del tensor["name"]
    assert (ended.returncode, tensor["findings"][0]["kind"]) == (1, "shift")
    assert tensor == compare(actual, expected, check_dtype=False).to_dict()
