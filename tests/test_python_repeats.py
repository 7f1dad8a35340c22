"""A call that is made again skips its checks and its parsing, and must give what the first would.

CuPy's arrays are imitated on the simulator, so none of this needs a GPU.
"""

import ctypes
import gc
import weakref
from types import SimpleNamespace

import numpy as np
import pytest

import pixelproof as pp
from pixelproof import _core, _libraries, _repeats
from test_python_memory import CUDA, RUNTIME, STREAM, SimulatorCall, finish_streams, made_by

WEIGHTS = np.arange(9, dtype=np.float32).reshape(3, 3) / 32


class DeviceArray:
    def __init__(self, host):
        self.host, self.shape, self.strides = host, host.shape, host.strides
        self.dtype, self.ndim = host.dtype, host.ndim
        self.data = SimpleNamespace(ptr=host.ctypes.data, device_id=0)
        self.consumers = []

    def __dlpack_device__(self):
        return CUDA, 0

    def __dlpack__(self, *, stream, **version):
        self.consumers.append(stream)
        return self.host.__dlpack__(**version)


def empty(shape, dtype):
    size = np.prod(shape) * np.dtype(dtype).itemsize
    block = (ctypes.c_uint8 * size).from_address(made_by(RUNTIME.cudaMallocManaged, ctypes.c_size_t(size), 1))
    return DeviceArray(np.frombuffer(block, dtype).reshape(shape))


def on_device(host):
    array = empty(host.shape, host.dtype)
    array.host[...] = host
    return array


def result_of(array):
    finish_streams()
    return array.host


@pytest.fixture(autouse=True)
def cupy(monkeypatch):
    current = SimpleNamespace(ptr=0)
    cuda = SimpleNamespace(get_current_stream=lambda _: current)
    module = SimpleNamespace(ndarray=DeviceArray, empty=empty, cuda=cuda, current=current)
    with monkeypatch.context() as importing:
        importing.setattr(_libraries.importlib, "import_module", lambda _: module)
        library = _libraries.CuPy()
    monkeypatch.setitem(_libraries.LIBRARIES, __name__, lambda: library)
    monkeypatch.setattr(_core, "Call", lambda stream, _, variant: SimulatorCall(stream, "sim", variant))
    yield module
    finish_streams()
    _repeats.remembered.clear()
    _libraries.library_named.cache_clear()
    _libraries.library_defining.cache_clear()


CALLS = {
    "blur": ([3], {"size": (5, 3), "border": "wrap"}),
    "border": ([3], {"top": 2, "value": [1, 2, 3]}),
    "color": ([3], {"from_": "rgb", "into": "nv12", "matrix": "bt709", "range": "full"}),
    "composite": ([4, 4], {"mode": "xor"}),
    "blend": ([3, 3, 1], {}),
    "convert": ([1], {"to": np.float32, "scale": 0.1}),
    "filter": ([2], {"weights": WEIGHTS, "flip": True}),
    "label": ([1], {"join": "equal"}),
    "resize": ([3], {"size": 5, "layout_out": "chw", "std": np.float32(3), "to": np.dtype("f2")}),
}


@pytest.mark.parametrize("name", CALLS)
@pytest.mark.parametrize("gives_out", [False, True])
def test_a_repeat_works_on_its_own_arrays(rng, name, gives_out):
    function, (channels, keywords) = getattr(pp, name), CALLS[name]
    for turn in range(3):
        images = [rng.integers(0, 4, (6, 8, count), np.uint8) * 80 for count in channels]
        right = function(*images, **keywords)
        out = {"out": empty(right.shape, right.dtype)} if gives_out else {}
        arrays = [on_device(image) for image in images]
        assert np.array_equal(result_of(function(*arrays, **keywords, **out)), right)
        assert bool(arrays[0].consumers) == (turn == 0)


def test_weights_count_by_their_values(rng):
    image = rng.integers(0, 256, (6, 8), np.uint8)
    weights, listed = WEIGHTS.copy(), WEIGHTS.tolist()
    for _ in range(2):
        for each in (weights, weights.T, weights.reshape(1, 9), weights.view(np.int32), listed):
            assert np.array_equal(result_of(pp.filter(on_device(image), each)), pp.filter(image, each))
        weights[0, 1] = listed[0][1] = -0.25


def test_values_that_python_calls_equal_are_told_apart():
    image = on_device(np.ones((2, 2), np.float32))
    for value in (0.0, -0.0, 0.0):
        assert np.signbit(result_of(pp.border(image, top=1, value=value))[0, 0]) == np.signbit(value)
    pp.blur(image, 3)
    with pytest.raises(TypeError, match="integer"):
        pp.blur(image, 3.0)
    pp.blur(image, (3, 1))
    with pytest.raises(ValueError, match="a list gives one value for each"):
        pp.blur(image, [3, 1])


def test_another_shape_pitch_type_or_layout_is_another_call(rng):
    whole = on_device(rng.integers(0, 256, (4, 8, 4), np.uint8)).host
    views = (whole, whole[:, :4], whole[:2], whole[::2], whole.view(np.uint16), whole.view(np.int16))
    for view in views * 2:
        for layout in ("hwc", "chw"):
            got = pp.blur(DeviceArray(view), 3, layout=layout)
            assert np.array_equal(result_of(got), pp.blur(view, 3, layout=layout))


def test_a_repeat_still_checks_where_its_arrays_lie():
    image, out = empty((6, 8), np.uint8), empty((6, 8), np.uint8)
    pp.blur(image, 3, out=out)
    with pytest.raises(ValueError, match="the output overlaps an input"):
        pp.blur(image, 3, out=image)


def test_a_repeat_goes_to_the_stream_that_is_current_then(cupy):
    image = on_device(np.full((6, 8), 7, np.uint8))
    first, out = (on_device(np.zeros((6, 8), np.uint8)) for _ in range(2))
    pp.convert(image, out=first)
    cupy.current.ptr = made_by(RUNTIME.cudaStreamCreateWithFlags, 1)  # It waits for no other.
    stream, graph = ctypes.c_void_p(cupy.current.ptr), ctypes.c_void_p()
    finish_streams()
    assert RUNTIME.cudaStreamBeginCapture(stream, 0) == 0
    pp.convert(image, out=out)
    assert RUNTIME.cudaStreamEndCapture(stream, ctypes.byref(graph)) == 0
    assert not result_of(out).any()
    assert (
        RUNTIME.cudaGraphLaunch(ctypes.c_void_p(made_by(RUNTIME.cudaGraphInstantiate, graph, 0)), stream) == 0
    )
    assert RUNTIME.cudaStreamSynchronize(stream) == 0
    assert (out.host == 7).all()


def test_a_repeat_on_a_given_stream_waits_for_its_arrays_and_keeps_them():
    image = np.arange(48, dtype=np.uint8).reshape(6, 8)
    pp.blur(on_device(image), 3)
    finish_streams()
    array = on_device(image + 1)
    lent = weakref.ref(array.host)
    out = pp.blur(array, 3, stream=STREAM)
    assert array.consumers == out.consumers == [STREAM]
    assert len(_repeats.remembered) == 1
    del array
    assert lent() is not None
    assert np.array_equal(result_of(out), pp.blur(image + 1, 3))
    assert lent() is None


def test_only_so_many_calls_are_remembered_and_none_of_their_arrays(monkeypatch):
    monkeypatch.setattr(_repeats, "MOST_REMEMBERED", 3)
    finish_streams()
    gc.collect()
    for scale in range(5):
        pp.convert(empty((6, 8), np.uint8), scale=scale)
        assert 1 <= len(_repeats.remembered) <= 3
    assert not any(isinstance(each, DeviceArray) for each in gc.get_objects())
