"""The layers of a model, and the origin of its error."""

import copy
import dataclasses
import json
import subprocess
from pathlib import Path

import numpy as np
import pytest
import torch
from safetensors.torch import load_file
from torch import nn
from ulpcmp import all_close, assert_close, capture, compare

X = torch.randn(4, 6, 32, generator=torch.Generator().manual_seed(0))
NAMES = ["up", "relu", "lstm.0", "lstm.1", "lstm.2", "attention.0", "attention.1", "down", "relu#2", "head"]


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        torch.manual_seed(0)
        self.head, self.down, self.up = nn.Linear(32, 32), nn.Linear(32, 32), nn.Linear(32, 32)
        self.relu, self.lstm, self.attention = nn.ReLU(inplace=True), nn.LSTM(32, 32), nn.MultiheadAttention(32, 2)
        nn.utils.parametrizations.weight_norm(self.head)

    def forward(self, x):
        y, _ = self.lstm(self.relu(self.up(x)))
        y = self.down(self.attention(y, y, y)[0])
        y += x
        return self.head(self.relu(y))


def run(dtype=torch.float32, follow=None, bugs=()):
    model = Model().to(dtype)
    for name, bug in bugs:
        model.get_submodule(name).register_forward_hook(lambda _, __, output, bug=bug: bug(output.clone()))
    with capture(model, follow=follow) as outputs:
        model(X.to(dtype))
    return outputs


def hooks(model):
    return sum(len(module._forward_hooks) + len(module._forward_pre_hooks) for module in model.modules())


def test_layers_are_copied_in_the_order_in_which_they_ran():
    expected = run()
    assert list(expected) == NAMES
    assert (expected["up"] < 0).any()
    assert not expected["up"].requires_grad
    kept = copy.deepcopy(expected)
    assert_close(run(follow=expected), kept, tolerance="bitwise")
    assert_close(expected, kept, tolerance="bitwise")


def test_the_hooks_go_whatever_happens():
    model = Model()
    with pytest.raises(RuntimeError, match="shapes"), capture(model):
        model(X[..., :5])
    assert hooks(model) == 0
    with capture(model) as nothing:
        assert hooks(model) > 0
    with pytest.raises(ValueError, match="no arrays"):
        assert_close(nothing, nothing)


def wild(output):
    output.view(-1)[5] += 0.2 * output.abs().max()
    return output


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
@pytest.mark.parametrize("bug", [lambda output: output * 1.04, lambda output: output.fill_(torch.nan), wild])
@pytest.mark.parametrize("layer", ["up", "down", "head"])
def test_a_following_run_fails_the_broken_layer_alone(dtype, bug, layer):
    expected = run()
    clean = compare(run(dtype, expected), expected, check_dtype=False)
    assert (clean.passed, clean.to_dict()["origin"]) == (True, None)
    assert clean.margin < 0.5
    result = compare(run(dtype, expected, [(layer, bug)]), expected, check_dtype=False)
    assert [name for name, entry in result.entries.items() if not entry] == [layer]
    assert result.to_dict()["origin"] == layer
    assert f'origin: "{layer}"' in str(result).splitlines()[1]
    assert result.margin > 1


def test_a_following_run_keeps_the_other_checks():
    expected = run()
    actual = run(torch.bfloat16, expected)
    assert not all_close(actual, expected)
    assert not all_close(actual, expected, tolerance="ulps=0")
    assert not all_close(actual, expected, check_dtype=False, max_rel_l2=1e-4)
    assert all_close(actual, expected, check_dtype=False, each_slice=0)
    lacking = {name: output for name, output in expected.items() if name != "down"}
    assert not all_close(run(follow=lacking), lacking)
    expected["ids"], actual["ids"] = torch.arange(1000), torch.arange(1000).clamp(max=998)
    assert not all_close(actual, expected, check_dtype=False)


def test_a_plain_run_names_the_largest_jump_and_draws_it():
    result = compare(run(bugs=[("up", lambda it: it * 1.00001), ("down", lambda it: it * 1.01)]), run())
    assert [result.to_dict()[key] for key in ("first_failed", "origin")] == ["up", "down"]
    ax = result.plot()
    assert ax.get_title() == "origin: down"
    assert np.allclose(ax.lines[0].get_ydata(), [entry.norms["rel_l2"] for entry in result.entries.values()])


def command(folder, actual, expected, *flags):
    expected.save(folder / "e.safetensors")
    actual.save(folder / "a.safetensors")
    done = subprocess.run(
        ["ulpcmp", "e.safetensors", "a.safetensors", "--json", *flags], cwd=folder, capture_output=True, check=False
    )
    result = json.loads(done.stdout)
    assert done.returncode == int(not result["passed"])
    return result


@pytest.mark.parametrize("bugs", [[], [("down", lambda output: output * 1.04)]])
def test_the_command_gives_the_same_result_on_saved_runs(tmp_path, bugs):
    expected = run()
    actual = run(torch.bfloat16, expected, bugs)
    result = command(tmp_path, actual, expected)
    assert result["passed"] == (not bugs)
    assert result == compare(actual, expected, check_dtype=False).to_dict()
    assert load_file(tmp_path / "a.safetensors").keys() == set(NAMES)


def test_a_stored_run_keeps_its_order_its_limits_and_its_result():
    """Layer b ran first, and is off by 8 roundings; a is off by 2. The model returns a, and the port b."""
    files = [Path(__file__).with_name(f"capture-1-{side}.safetensors") for side in ("expected", "actual")]
    result = json.loads(subprocess.run(["ulpcmp", *files, "--json"], capture_output=True, check=False).stdout)
    assert [(it["name"], it["status"]) for it in result["tensors"]] == [
        ("b", "failed"),
        ("a", "passed"),
        ("(result)", "failed"),
    ]


def following(output):
    with capture(nn.Identity(), follow={}) as actual:
        actual["x"] = output
    return actual


@pytest.mark.parametrize("shape", [(1, 17, 256), (17, 256), (2, 3, 300, 512)])
def test_huge_activations_hide_no_wrong_token(tmp_path, shape):
    torch.manual_seed(0)
    x = torch.randn(shape)
    x[..., 0, :] *= torch.logspace(-1, 3, shape[-1]) ** 2 / 2500
    expected, right, wrong = following(x), x.bfloat16(), x.bfloat16()
    wrong[..., 5, :] = 0
    assert all_close(wrong, x, tolerance="any_finite", max_rel_l2=6 / 256, max_rel_linf=28 / 256)
    for output, passes in [(right, True), (wrong, False)]:
        for options in [{}, {"min_pearson": 0.99, "min_cosine": 0.99}]:
            assert all_close(following(output), expected, check_dtype=False, **options) == passes
        # The largest shape is read in tiles.
        assert command(tmp_path, following(output), expected, "--memory", "1")["passed"] == passes
    for batch in [1, 2] if x.ndim == 2 else [1]:
        ours, theirs = (torch.stack([side] * batch, -2) for side in (wrong, x))
        assert not all_close(following(ours), {"x": theirs}, check_dtype=False)
    text = str(compare(following(wrong), expected, check_dtype=False))
    assert f"1 of {shape[-2]} slices along axis {len(shape) - 2} fail the gate; the worst is 5" in text


def test_a_token_may_underflow_and_follows_a_looser_limit():
    x = X.clone()
    x[:, 2] *= 1e-10
    assert all_close(following(x.half()), {"x": x}, check_dtype=False)
    assert all_close(following(1.15 * x), {"x": x}, max_rel_l2=0.2, max_rel_linf=0.2)


class Ending(nn.Sequential):
    def __init__(self, end):
        torch.manual_seed(0)
        super().__init__(nn.Linear(32, 32), nn.Linear(32, 32))
        self.end = end

    def forward(self, x):
        hidden = self[0](x)
        return self.end(hidden, self[1](hidden))


Both = dataclasses.make_dataclass("Both", ["hidden", "last"], slots=True)
ENDS = {
    "last": lambda hidden, last: last,
    "hidden": lambda hidden, last: hidden,
    "nothing": lambda hidden, last: None,
    "sum": lambda hidden, last: last.add_(hidden),
    "huge": lambda hidden, last: last.float() * 1e9,
    "huger": lambda hidden, last: last.float() * 5e9,
    "tiny": lambda hidden, last: last.float() * 1e-9,
    "tinier": lambda hidden, last: last.float() * 2e-10,
    "complex": lambda hidden, last: torch.fft.rfft(last.float()),
    "dict": lambda hidden, last: {"a": hidden, "b": last},
    "dict in another order": lambda hidden, last: {"b": last, "a": hidden},
    "swapped": lambda hidden, last: {"b": hidden, "a": last},
    "nested": lambda hidden, last: (None, Both(hidden, 2 * last)),
    "nested wrong": lambda hidden, last: (None, Both(hidden, 3 * last)),
}


def ending(name, dtype, follow=None):
    with capture(model := Ending(ENDS[name]).to(dtype), follow) as outputs:
        model(X.to(dtype))
    assert list(outputs) == ["0", "1"]
    return outputs


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16])
@pytest.mark.parametrize("theirs", ENDS)
def test_code_after_the_last_layer_is_checked(theirs, dtype):
    expected, baseline = ending(theirs, torch.float32), ending(theirs, dtype)
    for ours in ENDS:
        is_right = ours == theirs or ours[:4] == theirs[:4] == "dict"
        assert all_close(ending(ours, dtype, expected), expected, check_dtype=False) == is_right, ours
        assert all_close(ending(ours, dtype), expected, baseline=baseline) == is_right, ours


@pytest.mark.parametrize(
    ("ours", "theirs"), [("last", "hidden"), ("swapped", "dict"), ("sum", "last"), ("last", "sum")]
)
def test_files_keep_the_results(tmp_path, ours, theirs):
    expected = ending(theirs, torch.float32)
    ending(theirs, torch.bfloat16).save(tmp_path / "b.safetensors")
    for name in (ours, theirs):
        actual, plain = ending(name, torch.bfloat16, expected), ending(name, torch.bfloat16)
        assert command(tmp_path, actual, expected)["passed"] == (name == theirs)
        assert command(tmp_path, plain, expected, "--baseline", "b.safetensors")["passed"] == (name == theirs)
        if theirs == "sum":
            assert all_close(actual, load_file(tmp_path / "e.safetensors"), check_dtype=False) == (name == theirs)


def test_results_can_be_left_out(tmp_path):
    expected, actual = ending("last", torch.float32), ending("sum", torch.float32)
    for side in (expected, actual):
        side.results.clear()
    assert all_close(actual, expected) and command(tmp_path, actual, expected)["passed"]


def test_a_gate_that_stands_alone_keeps_the_limits():
    expected = run()
    shifted = run(follow=expected, bugs=[("down", lambda output: output + 3)])
    assert not all_close(shifted, expected, max_kl=1e-6)


def test_the_limits_of_8_bit_floats_fail_a_wrong_scale():
    assert all_close(following(X.to(torch.float8_e5m2)), {"x": X}, check_dtype=False)
    assert not all_close(following((0.7 * X).to(torch.float8_e5m2)), {"x": X}, check_dtype=False)


class Residual(nn.Sequential):
    def __init__(self, in_place):
        torch.manual_seed(0)
        super().__init__(nn.Linear(32, 32), nn.Identity(), nn.ReLU(in_place))

    def forward(self, x):
        hidden = self[0](x)
        return self[2](self[1](hidden)) + hidden


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
@pytest.mark.parametrize(("model", "port"), [(False, False), (True, True), (False, True)])
def test_following_keeps_what_a_layer_does_in_place(dtype, model, port):
    is_right, model, port = model == port, Residual(model), Residual(port).to(dtype)
    with capture(model) as expected:
        model(X)
    with capture(port, follow=expected) as actual:
        port(X.to(dtype))
    assert all_close(actual, expected, check_dtype=False) == is_right


@pytest.mark.filterwarnings("ignore:.*nested tensors")
@pytest.mark.parametrize("factor", [1, 1.01])
def test_an_encoder_that_nests_its_batch(factor):
    torch.manual_seed(0)
    model = nn.TransformerEncoder(nn.TransformerEncoderLayer(32, 2, 64, batch_first=True), 2).eval()
    port, padding = copy.deepcopy(model), torch.arange(6) >= torch.tensor([[6], [2], [4], [5]])
    with torch.no_grad():
        port.layers[0].linear1.weight *= factor
        with capture(model) as expected:
            model(X, src_key_padding_mask=padding)
        with capture(port, follow=expected) as actual:
            port(X, src_key_padding_mask=padding)
    failed = [name for name, entry in compare(actual, expected).entries.items() if not entry]
    assert failed == ([] if factor == 1 else ["layers.0.linear1"])
