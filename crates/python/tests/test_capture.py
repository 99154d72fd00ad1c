"""The layers of a model, and the origin of its error."""

import copy
import json
import subprocess

import numpy as np
import pytest
import torch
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


@pytest.mark.parametrize("bugs", [[], [("down", lambda output: output * 1.04)]])
def test_the_command_gives_the_same_result_on_saved_runs(tmp_path, bugs):
    expected = run()
    actual = run(torch.bfloat16, expected, bugs)
    expected.save(tmp_path / "e.safetensors")
    actual.save(tmp_path / "a.safetensors")
    done = subprocess.run(
        ["ulpcmp", "e.safetensors", "a.safetensors", "--json"], cwd=tmp_path, capture_output=True, check=False
    )
    assert done.returncode == len(bugs)
    assert json.loads(done.stdout) == compare(actual, expected, check_dtype=False).to_dict()


def test_a_gate_that_stands_alone_keeps_the_limits():
    expected = run()
    shifted = run(follow=expected, bugs=[("down", lambda output: output + 3)])
    assert not all_close(shifted, expected, max_kl=1e-6)


def test_the_limits_of_8_bit_floats_fail_a_wrong_scale():
    with capture(nn.Identity(), follow={}) as actual:
        actual["x"] = X.to(torch.float8_e5m2)
    assert all_close(actual, {"x": X}, check_dtype=False)
    actual["x"] = (0.7 * X).to(torch.float8_e5m2)
    assert not all_close(actual, {"x": X}, check_dtype=False)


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
        expected["result"] = model(X)
    with capture(port, follow=expected) as actual:
        actual["result"] = port(X.to(dtype))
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
