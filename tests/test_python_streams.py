"""The Python operators among CuPy's and PyTorch's streams, allocators and graphs. These need a GPU."""

import gc
import weakref

import numpy as np
import pytest

import pixelproof as pp

BUSY_CYCLES = 600_000_000  # About a third of a second.
IMAGE = np.random.default_rng(1).integers(0, 256, (256, 256), np.uint8)
RAGGED = [IMAGE, IMAGE[:9, :31].copy()]


class CuPy:
    def __init__(self):
        self.cupy = pytest.importorskip("cupy")
        self.to_host = self.cupy.asnumpy
        self.synchronize = self.cupy.cuda.runtime.deviceSynchronize
        self.current_gpu = self.cupy.cuda.runtime.getDevice
        self.gpus = self.cupy.cuda.runtime.getDeviceCount()
        self._spin = self.cupy.RawKernel(
            'extern "C" __global__ void spin(long long n) { n += clock64(); while (clock64() < n); }', "spin"
        )

    def array(self, values, gpu=0):
        with self.cupy.cuda.Device(gpu):
            return self.cupy.asarray(values)

    def stream(self):
        return self.cupy.cuda.Stream(non_blocking=True)

    def within(self, stream):
        return stream

    def occupy(self, stream):
        self._spin((1,), (1,), (np.int64(BUSY_CYCLES),), stream=stream)

    def is_idle(self, stream):
        return stream.done

    def capture(self, stream, work):
        stream.begin_capture(self.cupy.cuda.runtime.streamCaptureModeGlobal)
        try:
            work()
        finally:
            graph = stream.end_capture()
        return graph.launch


class Torch:
    def __init__(self):
        self.torch = pytest.importorskip("torch")
        cuda = self.torch.cuda
        self.stream, self.within, self.synchronize = cuda.Stream, cuda.stream, cuda.synchronize
        self.current_gpu, self.gpus = cuda.current_device, cuda.device_count()

    def array(self, values, gpu=0):
        return self.torch.tensor(values, device=f"cuda:{gpu}")

    def to_host(self, tensor):
        return tensor.cpu().numpy()

    def occupy(self, stream):
        with self.within(stream):
            self.torch.cuda._sleep(BUSY_CYCLES)

    def is_idle(self, stream):
        return stream.query()

    def capture(self, stream, work):
        graph = self.torch.cuda.CUDAGraph()
        with self.torch.cuda.graph(graph, stream=stream):
            work()
        return graph.replay


@pytest.fixture(params=[CuPy, Torch])
def library(request, has_gpu):
    if not has_gpu:
        pytest.skip("no GPU")
    library = request.param()
    # Loading a kernel can wait for the whole GPU, and so hide a race.
    pp.blur(library.array(IMAGE) + 1, 3)
    pp.blur(list(map(library.array, RAGGED)), [3, 5])
    library.synchronize()
    return library


def test_a_repeated_call_reads_its_own_view_on_the_current_stream(library):
    image, side = library.array(IMAGE), library.stream()
    library.synchronize()
    for step in range(3):
        library.occupy(side)
        with library.within(side):
            out = pp.blur((image + step)[step : step + 100, step : step + 50], 3)
        library.synchronize()
        right = pp.reference("blur", (IMAGE + step)[step : step + 100, step : step + 50], size=3)
        assert np.array_equal(library.to_host(out), right)


def test_a_temporary_input_outlives_the_kernel(library):
    image, side = library.array(IMAGE), library.stream()
    library.occupy(side)
    out = pp.blur(image + 0, 3, stream=side)
    _reusing = [image + 1 for _ in range(4)]
    assert not library.is_idle(side)
    library.synchronize()
    assert np.array_equal(library.to_host(out), pp.reference("blur", IMAGE, size=3))


def test_a_dropped_result_is_not_written_over_its_successor(library):
    image, side = library.array(IMAGE), library.stream()
    library.occupy(side)
    pp.blur(image, 3, stream=side)
    successors = [image + 0 for _ in range(4)]
    assert not library.is_idle(side)
    library.synchronize()
    assert all(np.array_equal(library.to_host(each), IMAGE) for each in successors)


def test_the_stream_waits_for_the_producer(library):
    image, producer, side = library.array(IMAGE), library.stream(), library.stream()
    library.synchronize()
    library.occupy(producer)
    with library.within(producer):
        out = pp.blur(image + 1, 3, stream=side)
    library.synchronize()
    assert np.array_equal(library.to_host(out), pp.reference("blur", IMAGE + 1, size=3))


def test_another_librarys_input_outlives_the_kernel(library):
    other = Torch() if isinstance(library, CuPy) else CuPy()
    top, bottom, side = library.array(IMAGE), other.array(IMAGE), library.stream()
    right = library.to_host(pp.blend(top, bottom + 1, top))
    library.occupy(side)
    with library.within(side):
        out = pp.blend(top, bottom + 1, top)
    _reusing = [bottom + 9 for _ in range(4)]
    library.synchronize()
    assert np.array_equal(library.to_host(out), right)


def test_arrays_are_let_go_after_the_work(library):
    image, side = library.array(IMAGE), library.stream()
    result = weakref.ref(pp.blur(image, 3, stream=side))
    library.synchronize()
    gc.collect()
    assert result() is None


@pytest.mark.parametrize("count", [2, 2000])
def test_a_ragged_call_returns_while_its_stream_is_busy(library, count):
    images, side = [library.array(each) for each in RAGGED], library.stream()
    images += [images[1]] * (count - 2)
    outs = pp.blur(images, 3)
    library.synchronize()
    for _ in range(3):
        library.occupy(side)
    with library.within(side):
        pp.blur(images, 3, border="wrap", out=outs)
    assert not library.is_idle(side)
    library.synchronize()
    assert np.array_equal(library.to_host(outs[-1]), pp.reference("blur", RAGGED[1], size=3, border="wrap"))


@pytest.mark.parametrize("named", [False, True])
def test_a_ragged_call_replays_in_a_graph(library, named):
    images, outs = ([library.array(each) for each in RAGGED] for _ in range(2))
    side, busy = library.stream(), library.stream()
    library.occupy(busy)
    pp.blur(images[0], 3, stream=busy)  # Still kept when the capture begins.

    def work():
        if named:
            pp.blur(images, [3, 5], out=outs, stream=side)
        else:
            with library.within(side):
                pp.blur(images, [3, 5], out=outs)

    replay = library.capture(side, work)
    for step in (1, 2):
        for image in images:
            image += 1
        library.synchronize()
        replay()
        library.synchronize()
        for out, image, size in zip(outs, RAGGED, (3, 5), strict=True):
            assert np.array_equal(library.to_host(out), pp.reference("blur", image + step, size=size))


def test_a_graph_keeps_what_it_captured(library):
    inputs, out, side = [library.array(IMAGE)], library.array(IMAGE), library.stream()
    replay = library.capture(side, lambda: pp.blur(inputs.pop(), 3, out=out, stream=side))
    gc.collect()
    _reusing = [out + 1 for _ in range(4)]
    library.synchronize()
    replay()
    library.synchronize()
    assert np.array_equal(library.to_host(out), pp.reference("blur", IMAGE, size=3))


def test_a_jax_array_can_be_an_input_but_not_out(library, monkeypatch):
    monkeypatch.setenv("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    immutable = pytest.importorskip("jax.numpy").asarray(IMAGE)
    out = pp.convert(immutable, out=library.array(np.zeros_like(IMAGE)))
    assert np.array_equal(library.to_host(out), IMAGE)
    with pytest.raises(ValueError, match="out is read-only"):
        pp.blur(out, 3, out=immutable)


def test_a_second_gpus_array_is_processed_there(library):
    if library.gpus < 2:
        pytest.skip("one GPU")
    image = library.array(IMAGE, gpu=1)
    out = pp.blur(image, 3)
    assert out.device == image.device
    assert library.current_gpu() == 0
    assert np.array_equal(library.to_host(out), pp.reference("blur", IMAGE, size=3))
