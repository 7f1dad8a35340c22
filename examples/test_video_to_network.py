"""A decoder's NV12 frames become a network's input, in two calls. Run it with pytest; it needs PyTorch."""

import pytest

import pixelproof

torch = pytest.importorskip("torch")

MEAN, STD = (123.675, 116.28, 103.53), (58.395, 57.12, 57.375)


def network_input(surfaces):
    """From surfaces of any sizes, each a pair of Y and UV, to one letterboxed NCHW tensor of halves."""
    planes = tuple(map(list, zip(*surfaces, strict=True)))
    frames = pixelproof.color(planes, "nv12", "rgb", matrix="bt709", range="limited", chroma="left")
    return pixelproof.resize(
        frames,
        (320, 320),
        antialias=True,
        edge="drop",
        fit=True,
        value=114,
        mean=MEAN,
        std=STD,
        to="f16",
        layout_out="nchw",
    )


def decoded_surface(width, height, luma):
    """As a hardware decoder leaves it: padded rows, and chroma below a luma plane of an aligned height."""
    device = "cuda" if torch.cuda.is_available() else "cpu"
    pitch, rows = -(-width // 256) * 256, -(-height // 16) * 16
    memory = torch.full((rows * 3 // 2, pitch), 128, dtype=torch.uint8, device=device)
    memory[:height, :width] = luma
    return memory[:height, :width], memory[rows : rows + height // 2, :width].unflatten(1, (-1, 2))


def test_frames_of_two_sizes_become_one_tensor():
    batch = network_input([decoded_surface(640, 360, luma=235), decoded_surface(240, 426, luma=16)])
    assert (batch.shape, batch.dtype) == ((2, 3, 320, 320), torch.float16)

    def normalised(level):
        return ((level - torch.tensor(MEAN).double()) / torch.tensor(STD).double()).half().tolist()

    assert batch[0, :, 160, 160].tolist() == normalised(255)
    assert batch[1, :, 160, 160].tolist() == normalised(0)
    assert batch[0, :, 0, 0].tolist() == normalised(114)
    assert torch.nn.Conv2d(3, 8, 3).to(batch.device)(batch.float()).isfinite().all()
