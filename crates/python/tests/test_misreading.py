"""An array is read as the values that it holds, or it is refused."""

import array
import collections
import ctypes
import tracemalloc

import numpy as np
import pytest
import torch
from torch._subclasses.fake_tensor import FakeTensorMode
from torch.utils._python_dispatch import TorchDispatchMode
from ulpcmp import Accumulator, Quantized, all_close, assert_close, compare

ZEROS, FIVES = torch.zeros(2, 2), torch.full((2, 2), 5.0)


class FalseMethods(torch.Tensor):
    detach = cpu = resolve_conj = resolve_neg = lambda self: FIVES
    numpy = __array__ = lambda self, *_, **__: FIVES.numpy()
    __iter__ = lambda self: iter(FIVES)  # noqa: E731


class FalseFunctions(torch.Tensor):
    @classmethod
    def __torch_function__(cls, function, types, arguments=(), keywords=None):
        return function(FIVES, *arguments[1:], **keywords or {})


class FalseClass(FalseMethods):
    __class__ = dict


class FalseArray(np.ndarray):
    view = copy = astype = reshape = __array__ = lambda self, *_, **__: FIVES.numpy()
    __iter__ = lambda self: iter(FIVES)  # noqa: E731
    flags = np.zeros(4)[::2].flags
    itemsize = 3


def with_a_false_attribute(tensor):
    tensor = tensor.clone()
    tensor.detach = lambda: FIVES
    return tensor


@pytest.mark.parametrize(
    "wrap",
    [
        lambda tensor: tensor.as_subclass(FalseMethods),
        lambda tensor: tensor.as_subclass(FalseFunctions),
        lambda tensor: tensor.as_subclass(FalseClass),
        lambda tensor: tensor.as_subclass(type("Honest", (torch.Tensor,), {})),
        lambda tensor: tensor.numpy().view(FalseArray),
        with_a_false_attribute,
        torch.nn.Parameter,
    ],
)
def test_a_subclass_is_read_from_its_own_memory(wrap):
    for values, passes in [(ZEROS, False), (FIVES.clone(), True)]:
        assert all_close(wrap(values), FIVES) == all_close(FIVES, wrap(values)) == passes
        assert all_close(wrap(values), list(FIVES)) == passes
        assert all_close(FIVES[None], 0, bounds=[wrap(values)]) == passes
        assert all_close(Quantized(np.ones((2, 2), np.int8), wrap(values)), FIVES) == passes


def test_no_mode_answers_for_a_tensor():
    class Dispatch(TorchDispatchMode):
        def __torch_dispatch__(self, *_, **__):
            return FIVES

    class Functions(torch.overrides.TorchFunctionMode):
        def __torch_function__(self, function, types, arguments=(), keywords=None):
            return function(FIVES, *arguments[1:], **keywords or {})

    for mode in (Dispatch, Functions, torch.inference_mode):
        with mode():
            assert (all_close(ZEROS, FIVES), all_close(ZEROS, ZEROS)) == (False, True)


def resized(size):
    tensor = FIVES.clone()
    tensor.untyped_storage().resize_(size)
    return tensor


class Wrapper(torch.Tensor):
    @classmethod
    def __torch_dispatch__(cls, *_, **__):
        return FIVES


@pytest.mark.parametrize(
    "make",
    [
        lambda: resized(0),
        lambda: resized(12),
        lambda: FIVES.to("meta"),
        lambda: FakeTensorMode().from_tensor(FIVES),
        lambda: torch._to_functional_tensor(FIVES),
        lambda: torch._efficientzerotensor(2, 2),
        lambda: torch.Tensor._make_wrapper_subclass(Wrapper, (2, 2)),
        lambda: torch.Tensor._make_subclass(Wrapper, ZEROS),
    ],
)
def test_a_tensor_without_memory_of_its_own_is_refused(make):
    with pytest.raises(TypeError, match="memory of its own: give a plain tensor"):
        all_close(make(), FIVES)


@pytest.mark.parametrize("transform", [torch.func.functionalize, torch.func.vmap, torch.func.grad])
def test_inside_a_transform_only_tensors_from_outside_are_read(transform):
    def check(inner):
        assert (all_close(ZEROS, 5), all_close(FIVES, 5)) == (False, True)
        with pytest.raises(TypeError, match="compare outside"):
            all_close(inner + 2, 5)
        return inner.sum()

    transform(check)(ZEROS)


@pytest.mark.parametrize("kind", [np.ndarray, torch.Tensor])
def test_an_object_that_poses_as_an_array_is_refused(kind):
    poser = type("Poser", (), {"__class__": kind, "__getattr__": lambda _, name: getattr(FIVES, name)})()
    with pytest.raises(TypeError, match="poses as"):
        all_close(poser, FIVES)


def test_a_fault_of_torch_is_not_reworded(monkeypatch):
    with pytest.raises(RuntimeError, match="allocate"):
        all_close(torch.sparse_coo_tensor(size=(2**29, 2**29), check_invariants=True), 0)

    def fault(_):
        raise RuntimeError("CUDA error: an illegal memory access")

    monkeypatch.setattr(torch.Tensor, "cpu", fault)
    with pytest.raises(RuntimeError, match=r"^CUDA error"):
        all_close(FIVES, FIVES)


def holder(values, **attributes):
    return type("Holder", (), {"ndim": values.ndim, "__array__": lambda *_, **__: values} | attributes)()


def subclass(values, **attributes):
    return values.view(type("Subclass", (np.ndarray,), attributes))


@pytest.mark.parametrize("wrap", [holder, subclass])
@pytest.mark.parametrize(
    "mark",
    [
        {"columns": ["a", "b"]},
        {"index": range(2)},
        {"dims": ("x", "y")},
        {"unit": "km"},
        {"units": "km"},
        {"__array_ufunc__": lambda *_, **__: NotImplemented},
    ],
    ids=lambda mark: next(iter(mark)),
)
def test_labels_and_units_are_refused_in_every_place(wrap, mark):
    ones = np.ones((2, 2), np.int8)
    for dtype, call in [
        (float, lambda value: all_close(value, ones)),
        (float, lambda value: all_close(ones, value)),
        (float, lambda value: all_close({"a": [value]}, {"a": [ones]})),
        (float, lambda value: all_close(value, list(ones))),
        (float, lambda value: all_close(ones, ones, bounds=value)),
        (float, lambda value: all_close(ones[None], 1, bounds=[value])),
        (float, lambda value: all_close(ones + 1, ones * 2, baseline=value, max_l2_ratio=1)),
        (float, lambda value: all_close(Quantized(ones, value), ones)),
        (float, lambda value: Accumulator().update(value, ones) is None),
        (bool, lambda value: all_close(ones, ones, mask=value)),
        (np.int8, lambda value: all_close(Quantized(value, 1.0), ones)),
        (np.int8, lambda value: all_close(Quantized(ones, 1.0, value), 0)),
    ]:
        assert call(wrap(ones.astype(dtype)))
        with pytest.raises(TypeError, match=r"would ignore.*\.to_numpy\(\)"):
            call(wrap(ones.astype(dtype), **mark))


def test_a_unit_is_seen_beneath_a_mask_and_on_a_tensor():
    tensor = FIVES.as_subclass(type("Length", (torch.Tensor,), {"unit": "km"}))
    for value in (np.ma.array(subclass(FIVES.numpy(), unit="km")), tensor):
        with pytest.raises(TypeError, match="a unit"):
            all_close(value, FIVES)


def test_bare_holders_of_numbers_keep_their_values_and_their_type(tmp_path):
    values = np.float64([1, 2])
    values.tofile(tmp_path / "values")
    buffers = [array.array("d", values), memoryview(values), (ctypes.c_double * 2)(1, 2)]
    for value in [*buffers, np.memmap(tmp_path / "values", float), holder(values), subclass(values, unit=None)]:
        assert_close(value, values)
        assert not all_close(value, values[::-1])
        assert not all_close(np.float32(values), value)


@pytest.mark.parametrize("kind", [list, collections.deque, collections.UserList])
def test_a_list_that_contains_itself_is_refused(kind):
    endless = kind()
    endless.extend([endless, endless])
    ones = np.ones(2, np.int8)
    for options in ({"mask": endless}, {"bounds": endless}, {"baseline": endless, "max_l2_ratio": 1}):
        with pytest.raises(ValueError, match="contains itself"):
            all_close(ones, ones, **options)
    for parts in [(endless, 1.0), (ones, endless), (ones, 1.0, endless), (ones, 1.0, 0, endless)]:
        with pytest.raises((TypeError, ValueError), match=r"contains itself|integer"):
            all_close(Quantized(*parts), ones)
    assert all_close([1, 2], [1, 3], mask=kind([True, False]))


def test_a_list_of_rows_does_not_lose_their_masks():
    assert all_close(np.ones((1, 2)), 0, bounds=[np.ma.array([1, 1], mask=False)])
    with pytest.raises(ValueError, match="masked entries"):
        all_close(np.ones((1, 2)), 0, bounds=[np.ma.array([1, 1], mask=[0, 1])])


@pytest.mark.parametrize("shape", [(1021, 2051), (3,) * 8 + (331,)])
def test_a_broadcast_mask_takes_no_byte_for_each_pair(shape):
    row = np.random.default_rng(0).random((1,) * (len(shape) - 1) + shape[-1:]) < 0.5
    expected = np.zeros(shape, np.int8)
    actual = np.ones(shape, np.int8)
    masked = [np.ma.array(side, mask=np.zeros(shape, bool)) for side in (actual, expected)]
    for sides in [(actual, expected), masked]:
        tracemalloc.start()
        result = compare(*sides, mask=row)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak < actual.size * 0.6
        assert np.array_equal(result.failure_mask(), np.broadcast_to(row, shape))
