"""Verifies and times a Triton kernel. It needs a GPU, PyTorch and Triton."""

import triton
import triton.language as tl

import pixelproof

BLOCK = 1024


@triton.jit
def blur_rows(image, out, width, height, side: tl.constexpr, block: tl.constexpr):
    y = tl.program_id(0)
    x = tl.program_id(1) * block + tl.arange(0, block)
    total = tl.zeros([block], tl.int32)
    for j in tl.static_range(side):
        row = image + tl.minimum(tl.maximum(y + j - side // 2, 0), height - 1) * width
        for i in tl.static_range(side):
            total += tl.load(row + tl.minimum(tl.maximum(x + i - side // 2, 0), width - 1)).to(tl.int32)
    tl.store(out + y * width + x, ((total + side * side // 2) // (side * side)).to(tl.uint8), x < width)


def triton_blur(image, size, out):
    height, width = image.shape
    blur_rows[(height, triton.cdiv(width, BLOCK))](image, out, width, height, size[0], BLOCK)


takes = {"arrays": "torch", "types": "u8", "channels": 1, "size": [3, 5], "border": "replicate"}
verdict = pixelproof.verify("blur", triton_blur, **takes)
print(verdict)
verdict.require()
print(pixelproof.bench("blur", triton_blur, **takes))
