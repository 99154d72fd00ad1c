"""The manual's examples in Python and in the shell run."""

import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from ml_dtypes import bfloat16
from safetensors.numpy import save_file

ROOT = Path(__file__).parents[3]


def examples(page, language):
    found = re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    assert found
    return "".join(found)


@pytest.mark.parametrize("page", ["README.md", "docs/kernels.md", "docs/models.md", "docs/python.md"])
def test_the_examples_of_a_page_in_their_order(page):
    exec(examples(page, "python"), {})


@pytest.fixture
def dumps(tmp_path, monkeypatch):
    """Every file that the examples name, from kernels that are right."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "120")
    values = np.random.default_rng(0).integers(-2000, 2000, (1, 4, 6, 8)).astype(np.float32) / 2048
    nhwc = values.transpose(0, 2, 3, 1)
    np.save("golden.npy", values)
    np.save("out.npy", np.nextafter(values, np.float32(9)))
    values.astype(bfloat16).tofile("out.bin")
    (values * 32768).astype(np.int16).tofile("q15.bin")
    for name, dtype in {
        "f32": "f4",
        "f16": "f2",
        "bf16": bfloat16,
        "fused": "f2",
        "plain": "f2",
        "model": "f4",
        "port": "f4",
    }.items():
        np.savez(name, x=values.astype(dtype))
        save_file({"x": values.astype(dtype)}, f"{name}.safetensors")
    codes, scale = np.round(values * 64), {"x_scale": np.float32([1 / 64])}
    save_file({"x": codes.astype(np.int8)} | scale, "int8.safetensors")
    save_file({"x": (codes + 128).astype(np.uint8), "x_zero": np.uint8([128])} | scale, "u8.safetensors")
    np.savez("onnx", linear_3=values, add_1=values + 1)
    np.savez("nchw", x=values)
    np.savez("nhwc", **{"model.x": nhwc})
    for folder, layout in [("torch", values), ("npu", nhwc)]:
        Path(folder).mkdir()
        np.save(f"{folder}/conv.out.npy", layout)
        np.save(f"{folder}/head.logits.npy", values.reshape(4, -1))
        np.save(f"{folder}/head.mask.npy", layout > 0)
    weight = values.reshape(-1, 8)
    words = ((np.round(weight * 7) + 8).astype(np.uint32) << np.arange(0, 32, 4)).sum(1, np.uint32, keepdims=True)
    packed = {"fc.weight_packed": words.view(np.int32), "fc.weight_scale": np.full((24, 1), 1 / 7, np.float32)}
    for folder, tensors in [("bf16", {"fc.weight": weight.astype(bfloat16)}), ("w4", packed)]:
        Path(folder).mkdir()
        save_file(tensors, f"{folder}/model.safetensors")
    passing = (ROOT / "tests/vectors/firmware-records.log").read_text().splitlines(keepends=True)[:4]
    Path("board.log").write_text("".join(passing))


@pytest.mark.usefixtures("dumps")
@pytest.mark.parametrize("page", ["README.md", "docs/models.md", "docs/embedded.md", "docs/command.md", "--help"])
def test_each_command_of_a_page_passes(page):
    text = subprocess.check_output(["ulpcmp", page], text=True) if page == "--help" else examples(page, "sh")
    commands = re.findall(r"^ *(ulpcmp .*)", text, re.MULTILINE)
    assert commands
    for command in commands:
        done = subprocess.run(command, shell=True, capture_output=True, text=True, check=False)
        assert (done.returncode, "\nPASSED" in done.stdout) == (0, True), (command, done.stdout, done.stderr)


def test_each_link_leads_to_a_file_and_a_heading():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
        for path, anchor in re.findall(r"\]\(([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), (page.name, path)
            titles = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE) if anchor else [""]
            assert anchor in [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles], page.name
