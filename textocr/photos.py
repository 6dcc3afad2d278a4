"""Turn any photo into the one picture that the editor, exports and training all use."""

import io
import re
from dataclasses import dataclass

import numpy as np
import pillow_heif
from PIL import ExifTags, Image, ImageCms, ImageOps, UnidentifiedImageError

from textocr import limits
from textocr.errors import InputError

pillow_heif.register_heif_opener()
Image.MAX_IMAGE_PIXELS = None  # `prepare` applies our own limit, with a clearer message

_FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "HEIF", "BMP", "GIF")
_THUMBNAIL = (400, 400)
_COSINES = np.cos(np.pi / 32 * np.outer(np.arange(8), np.arange(32) + 0.5))  # a DCT's lowest 8
_JPEG_MARKER = re.compile(rb"\xff[^\x00\xd0-\xd8\xff]")
# Comments, and every application segment but JFIF (E0) and Adobe (EE), which decoding needs.
_JPEG_METADATA = {*range(0xE1, 0xEE), 0xEF, 0xFE}


@dataclass(frozen=True)
class Picture:
    """An upright sRGB JPEG with no metadata."""

    jpeg: bytes
    thumbnail: bytes
    width: int
    height: int
    orientation: int  # the EXIF orientation of the file that it came from
    fingerprint: int  # 64 bits, signed; near-duplicates differ in few of them


def prepare(data: bytes) -> Picture:
    try:
        with Image.open(io.BytesIO(data), formats=_FORMATS) as photo:
            if photo.width * photo.height > limits.MAX_PHOTO_PIXELS:
                raise InputError(
                    f"{photo.width}x{photo.height} is over the limit of "
                    f"{limits.MAX_PHOTO_PIXELS / 1e6:g} megapixels"
                )
            tag = photo.getexif().get(ExifTags.Base.Orientation, 1)
            orientation = int(tag) if tag in range(1, 9) else 1
            plain = photo.format in ("JPEG", "MPO") and photo.mode == "RGB" and orientation == 1
            if plain and _foreign_profile(photo) is None:
                jpeg = _without_metadata(data)
            else:
                jpeg = _encode(_as_seen(photo), quality=95, subsampling=0)
        with Image.open(io.BytesIO(jpeg)) as small:
            width, height = small.size
            small.thumbnail(_THUMBNAIL)
            thumbnail = _encode(small, quality=80)
            return Picture(jpeg, thumbnail, width, height, orientation, _fingerprint(small))
    except UnidentifiedImageError:
        raise InputError("not a photo in a known format, or its header is damaged") from None
    except (InputError, MemoryError):
        raise
    except Exception as error:  # decoders raise all kinds
        raise InputError(f"the photo is damaged: {error}") from error


def is_huge(size: tuple[int, int]) -> bool:
    """Too large to decode without a wait, or to keep several of in memory."""
    return size[0] * size[1] > 16_000_000


def reduced(jpeg: bytes, long_side: int) -> bytes:
    with Image.open(io.BytesIO(jpeg)) as picture:
        picture.thumbnail((long_side, long_side), reducing_gap=1)
        return _encode(picture, quality=88)


def _foreign_profile(photo: Image.Image) -> ImageCms.ImageCmsProfile | None:
    """The photo's colour profile, unless it is sRGB or one that a viewer would ignore."""
    try:
        profile = ImageCms.ImageCmsProfile(io.BytesIO(photo.info["icc_profile"]))
    except (KeyError, OSError):
        return None
    fits = profile.profile.xcolor_space.strip() == photo.mode
    return profile if fits and "sRGB" not in (profile.profile.profile_description or "") else None


def _as_seen(photo: Image.Image) -> Image.Image:
    ImageOps.exif_transpose(photo, in_place=True)
    if photo.mode[0] in "IF":
        levels = np.nan_to_num(np.asarray(photo, dtype=np.float32))
        # Of wider samples, only those of 16 bits have a fixed white. It is 1 or more for the rest.
        white = 65535 if photo.mode.startswith("I;16") else float(levels.max(initial=1))
        photo = Image.fromarray((levels * (255 / white)).round().clip(0, 255).astype(np.uint8))
    if photo.has_transparency_data:
        photo = Image.alpha_composite(Image.new("RGBA", photo.size, "white"), photo.convert("RGBA"))
    if profile := _foreign_profile(photo):
        srgb = ImageCms.createProfile("sRGB")
        photo = ImageCms.profileToProfile(photo, profile, srgb, outputMode="RGB") or photo
    return photo.convert("RGB")


def _encode(picture: Image.Image, **options: int) -> bytes:
    picture.info.clear()
    out = io.BytesIO()
    picture.save(out, "JPEG", **options)
    return out.getvalue()


def _without_metadata(jpeg: bytes) -> bytes:
    """The same compressed pixels, less EXIF, XMP, comments and whatever follows the image."""
    kept, position = [b"\xff\xd8"], 2
    while marker := _JPEG_MARKER.search(jpeg, position):
        kept.append(jpeg[position : marker.start()])
        if marker[0] == b"\xff\xd9":
            return b"".join([*kept, marker[0]])
        position = marker.end() + int.from_bytes(jpeg[marker.end() : marker.end() + 2])
        if marker[0][1] not in _JPEG_METADATA:
            kept.append(jpeg[marker.start() : position])
    return b"".join([*kept, jpeg[position:]])


def _fingerprint(picture: Image.Image) -> int:
    grey = np.asarray(picture.convert("L").resize((32, 32), Image.Resampling.BOX), dtype=float)
    low = (_COSINES @ grey @ _COSINES.T).round(3).ravel()
    return int.from_bytes(np.packbits(low > np.median(low)).tobytes(), signed=True)
