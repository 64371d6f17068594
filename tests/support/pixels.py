"""The pixels of image files, apart from how they are packed or stamped."""

import io

import numpy
from PIL import Image


def pixels_of(name, content):
    """Rows from the top, as floats for a PFM and as bytes for an 8-bit file."""
    if not name.endswith(".pfm"):
        return numpy.asarray(Image.open(io.BytesIO(content)))
    kind, size, _, raster = content.split(b"\n", 3)
    width, height = map(int, size.split())
    depth = 3 if kind == b"PF" else 1
    return numpy.frombuffer(raster, "<f4", width * height * depth).reshape(height, width, depth)[::-1]


def rasters_of(images):
    """For comparing the files of two commands whose stamps may differ. EXR and HDR files count by name alone."""
    return {name: None if name.endswith((".exr", ".hdr")) else pixels_of(name, content).tobytes()
            for name, content in images.items()}


def agreement_db(first, second, block):
    """PSNR of two 8-bit pictures, over the means of square blocks."""
    height, width = first.shape[0] // block, first.shape[1] // block
    difference = (first.astype(float) - second)[:height * block, :width * block]
    means = difference.reshape(height, block, width, block, -1).mean(axis=(1, 3))
    return 10 * numpy.log10(255 ** 2 / max(numpy.mean(means ** 2), 1e-12))
