"""What the Python operators do with memory that they do not own. None of this needs a GPU.

The simulator runs a stream only when the host waits, so it shows what happens while a kernel is pending.
"""

import ctypes
import gc
import weakref

import numpy as np
import pytest
from numpy.lib.stride_tricks import as_strided

import pixelproof as pp
from conftest import PROGRAM
from pixelproof import _core

CUDA, ROCM = 2, 10
IMAGE = np.arange(48, dtype=np.uint8).reshape(6, 8)
SimulatorCall = _core.Call
RUNTIME = ctypes.CDLL(PROGRAM.parent.parent / "lib/pixelproof/libpixelproof-cudart.so")


def made_by(call, *arguments):
    handle = ctypes.c_void_p()
    assert call(ctypes.byref(handle), *arguments) == 0
    return handle.value


STREAM = made_by(RUNTIME.cudaStreamCreate)


@pytest.fixture
def _simulator_as_gpu(monkeypatch):
    monkeypatch.setattr(_core, "Call", lambda stream, _, variant: SimulatorCall(stream, "sim", variant))
    yield
    finish_streams()


on_pretend_gpu = pytest.mark.usefixtures("_simulator_as_gpu")


def finish_streams():
    _core.Buffer(1, SimulatorCall(0, "sim", "auto")).download(np.empty(1, np.uint8), 0)


class Pool:
    """An allocator of simulated managed memory that, like CuPy's, reuses a freed block without waiting."""

    def __init__(self):
        self.address = made_by(RUNTIME.cudaMallocManaged, ctypes.c_size_t(1 << 16), 1)
        self.used = self.freed = 0

    def array(self, values):
        address = self.address + self.used
        self.used += 256
        block = (ctypes.c_uint8 * values.nbytes).from_address(address)
        weakref.finalize(block, self.reuse, address, values.nbytes)
        array = np.frombuffer(block, values.dtype).reshape(values.shape)
        array[...] = values
        return array

    def reuse(self, address, size):
        ctypes.memset(address, 0xEE, size)
        self.freed += 1


class Foreign:
    """A DLPack producer's device array."""

    def __init__(self, array, device=(CUDA, 0)):
        self.array, self.device, self.ndim = array, device, array.ndim
        self.consumers = []

    def __dlpack_device__(self):
        return self.device

    def __dlpack__(self, *, stream, **version):
        self.consumers.append(stream)
        return self.array.__dlpack__(**version)


class BeforeVersion1(Foreign):
    def __dlpack__(self, stream):
        return super().__dlpack__(stream=stream)


@pytest.fixture
def pool():
    return Pool()


@on_pretend_gpu
@pytest.mark.parametrize("producer", [Foreign, BeforeVersion1])
@pytest.mark.parametrize("stream", [None, STREAM], ids=["default", "own"])
def test_dropped_inputs_are_kept_until_the_work_is_done_and_no_longer(pool, producer, stream):
    top, bottom, mask = IMAGE, IMAGE[::-1], IMAGE * 5
    out = producer(pool.array(np.zeros_like(IMAGE)))
    pp.blend(*(producer(pool.array(each)) for each in (top, bottom, mask)), out=out, stream=stream)
    gc.collect()
    assert pool.freed == 0
    finish_streams()
    assert np.array_equal(out.array, pp.reference("composite", top, bottom, mask))
    gc.collect()
    assert pool.freed == 3


@on_pretend_gpu
def test_a_dropped_output_is_kept_until_a_call_after_the_work(pool):
    image, out = (Foreign(pool.array(IMAGE)) for _ in range(2))
    pp.blur(image, 3, out=Foreign(pool.array(IMAGE)), stream=STREAM)
    pp.blur(image, 3, out=out, stream=STREAM)
    assert pool.freed == 0
    finish_streams()
    pp.blur(image, 3, out=out, stream=STREAM)
    assert pool.freed == 1


@on_pretend_gpu
@pytest.mark.parametrize(
    ("stream", "told"), [(None, 1), (0, 1), (STREAM, STREAM)], ids=["none", "zero", "own"]
)
def test_every_producer_is_told_which_stream_must_wait(pool, stream, told):
    arrays = [Foreign(pool.array(IMAGE)) for _ in range(4)]
    pp.blur(arrays[:2], 3, out=arrays[2:], stream=stream)
    assert [each.consumers for each in arrays] == [[told]] * 4


@on_pretend_gpu
def test_a_ragged_call_does_not_wait(pool):
    images, sizes = [IMAGE, IMAGE[:3, :5]], [3, (5, 1)]
    outs = [Foreign(pool.array(np.zeros_like(each))) for each in images]
    pp.blur([Foreign(pool.array(each)) for each in images], sizes, out=outs)
    assert not any(out.array.any() for out in outs)
    finish_streams()
    for out, image, size in zip(outs, images, sizes, strict=True):
        assert np.array_equal(out.array, pp.reference("blur", image, size=size))


@on_pretend_gpu
def test_other_devices_are_refused_by_name(pool):
    here, there = Foreign(pool.array(IMAGE)), Foreign(pool.array(IMAGE), (CUDA, 1))
    with pytest.raises(ValueError, match="GPUs 0 and 1"):
        pp.blur(here, 3, out=there)
    with pytest.raises(ValueError, match="GPUs 0 and 1"):
        pp.blur([here, there], 3, out=[here, here])
    for attribute in ("device_index", "device_id"):  # PyTorch's, and CuPy's.
        with pytest.raises(ValueError, match="stream is on GPU 1, but the arrays are on GPU 0"):
            pp.blur(here, 3, stream=type("Stream", (), {"ptr": STREAM, attribute: 1})())
    with pytest.raises(ValueError, match="device type 10"):
        pp.blur(Foreign(IMAGE, (ROCM, 0)), 3)


@on_pretend_gpu
def test_a_call_runs_on_its_arrays_gpu_and_then_goes_back(pool, monkeypatch):
    gpus, during = [0], []
    monkeypatch.setattr(SimulatorCall, "select_device", lambda _, gpu: gpus.append(gpu) or gpus[-2])
    monkeypatch.setattr(_core, "run", lambda *_: during.append(gpus[-1]))
    image, out, flat = (Foreign(pool.array(each), (CUDA, 3)) for each in (IMAGE, IMAGE, IMAGE[0]))
    pp.blur(image, 3, out=out)
    for bad in ((flat, out), (image, flat)):
        with pytest.raises(ValueError, match="is not HW"):
            pp.blur(bad[0], 3, out=bad[1])
    assert during == [3]
    assert gpus == [0, 3, 0, 3, 0, 3, 0]


@pytest.fixture(params=["host", "device"])
def placed(request):
    if request.param == "host":
        return lambda array: array
    request.getfixturevalue("_simulator_as_gpu")
    return Foreign


def test_a_read_only_array_can_be_an_input_but_not_out(pool, placed):
    locked, out = pool.array(IMAGE), pool.array(np.zeros_like(IMAGE))
    locked.flags.writeable = False
    with pytest.raises(ValueError, match="out is read-only"):
        pp.convert(placed(out), out=placed(locked))
    pp.convert(placed(locked), out=placed(out))
    finish_streams()
    assert np.array_equal(out, IMAGE)


@on_pretend_gpu
def test_an_out_that_only_the_cuda_array_interface_calls_read_only_is_refused(pool):
    out = BeforeVersion1(pool.array(IMAGE))
    out.__cuda_array_interface__ = {"data": (out.array.ctypes.data, True)}
    with pytest.raises(ValueError, match="out is read-only"):
        pp.blur(Foreign(pool.array(IMAGE)), 3, out=out)


@pytest.mark.parametrize("strides", [(0, 1), (1, 0), (7, 1)])
def test_an_out_that_overlaps_itself_is_refused(pool, placed, strides):
    out = as_strided(pool.array(IMAGE), IMAGE.shape, strides)
    with pytest.raises(ValueError, match="out overlaps itself"):
        pp.blur(placed(pool.array(IMAGE)), 3, out=placed(out))


def test_ragged_outputs_may_touch_but_not_overlap(pool, placed):
    images = [placed(pool.array(each)) for each in (IMAGE[:, :3], IMAGE[:, 3:])]
    canvas = pool.array(np.zeros_like(IMAGE))
    with pytest.raises(ValueError, match="two images of the output overlap"):
        pp.convert(images, out=[placed(canvas[:, :3]), placed(canvas[:, 2:7])])
    pp.convert(images, out=[placed(canvas[:, :3]), placed(canvas[:, 3:])])
    finish_streams()
    assert np.array_equal(canvas, IMAGE)


def test_a_host_out_may_have_any_strides():
    out = np.zeros((16, 6), np.uint8)[::-2].T
    assert np.array_equal(pp.convert(IMAGE, out=out), IMAGE)


@pytest.mark.parametrize("empty", [{"border": ""}, {"value": ()}])
def test_an_empty_parameter_is_not_taken_for_its_default(empty):
    with pytest.raises(ValueError, match="is empty"):
        pp.reference("blur", IMAGE, size=3, **empty)
