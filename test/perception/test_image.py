import cv2
import numpy as np
import pytest

from causal_robot_py.core.errors import InputError
from causal_robot_py.perception.image import decode_grey, to_grey

RGB = np.random.default_rng(0).integers(0, 256, (6, 8, 3), np.uint8)
GREY = cv2.cvtColor(RGB, cv2.COLOR_RGB2GRAY)
FILLER = np.full_like(GREY, 128)


@pytest.mark.parametrize("padding", [0, 5])
@pytest.mark.parametrize(
    ("encoding", "pixels"),
    [
        ("mono8", GREY),
        ("rgb8", RGB),
        ("bgr8", RGB[..., ::-1]),
        ("rgba8", np.dstack([RGB, FILLER])),
        ("bgra8", np.dstack([RGB[..., ::-1], FILLER])),
        ("yuv422", np.dstack([FILLER, GREY])),
        ("yuv422_yuy2", np.dstack([GREY, FILLER])),
        ("nv12", np.vstack([GREY, FILLER[:3]])),
    ],
)
def test_encodings_with_and_without_padded_rows(encoding, pixels, padding):
    rows = np.pad(pixels.reshape(len(pixels), -1), ((0, 0), (0, padding)))
    assert np.array_equal(to_grey(rows.tobytes(), encoding, 8, 6, rows.shape[1]), GREY)


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("gain", [4, 257])
def test_deep_images_are_stretched_to_eight_bits(order, gain):
    data = (np.array([0, 51, 255]) * gain).astype(f"{order}u2").tobytes()
    assert to_grey(data, "mono16", 3, 1, 6, big_endian=order == ">").tolist() == [[0, 51, 255]]


@pytest.mark.parametrize("pattern", ["rggb", "bggr", "gbrg", "grbg"])
def test_a_red_bayer_image_has_the_brightness_of_red(pattern):
    mosaic = np.tile(np.reshape([200 * (c == "r") for c in pattern], (2, 2)), (4, 4))
    assert to_grey(mosaic.astype(np.uint8).tobytes(), f"bayer_{pattern}8", 8, 8, 8)[3, 3] == 60


def test_an_unknown_encoding_is_refused_by_name():
    with pytest.raises(InputError, match=r"'32FC1'.*bgr8"):
        to_grey(bytes(4), "32FC1", 1, 1, 4)


@pytest.mark.parametrize(("size", "step"), [(143, 24), (144, 23)])
def test_too_few_bytes_are_refused(size, step):
    with pytest.raises(InputError, match="8x6 rgb8"):
        to_grey(bytes(size), "rgb8", 8, 6, step)


def test_compressed_images():
    assert np.array_equal(decode_grey(cv2.imencode(".png", GREY)[1]), GREY)
    with pytest.raises(InputError, match="known format"):
        decode_grey(b"")
