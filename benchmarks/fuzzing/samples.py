"""A sound file or folder of each kind that we read."""

import base64
import io
import json
import tarfile
import tempfile
import zipfile
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageCms
from scipy.io import savemat

from textocr import photos  # noqa: F401  (it teaches Pillow HEIF)
from textocr.formats import writing
from textocr.formats.record import Findings, Question, Record
from textocr.word import Legibility, make_word

type Files = dict[str, bytes]

_KEY, _SIZE = "00000000000000a1", (64, 48)
_BOX, _PAIRS = [4, 4, 40, 4, 40, 20, 4, 20], [[4, 4], [40, 4], [40, 20], [4, 20]]
_CURVE = [10, 30, 30, 25, 50, 30, 50, 40, 30, 35, 10, 40]


def _picture(kind: str = "JPEG", mode: str = "RGB", **options: Any) -> bytes:
    out = io.BytesIO()
    Image.radial_gradient("L").resize(_SIZE).convert(mode).save(out, kind, **options)
    return out.getvalue()


def _json(value: object) -> bytes:
    return json.dumps(value).encode()


def _written(label_format: str) -> Files:
    words = [make_word(_BOX, "Café"), make_word(_CURVE, "1,200", vertical=True)]
    words.append(make_word(_BOX, "", Legibility.ILLEGIBLE))
    asked = [Question("what is it?", ("café", "a café"), 7)]
    record = Record("a.jpg", words, asked, _SIZE, _KEY, "train", captions=["a sign"], licence="CC")
    with tempfile.TemporaryDirectory() as folder:
        writing.write(
            label_format,
            Path(folder),
            lambda split: [record] if split == "train" else [],
            name="sample",
            open_picture=lambda _: io.BytesIO(_picture()),
            findings=Findings(),
        )
        found = [path for path in sorted(Path(folder).rglob("*")) if path.is_file()]
        files = {str(path.relative_to(folder)): path.read_bytes() for path in found}
    wanted = "TextOCR_0.1_train" if label_format == "textocr" else ""
    return {name: data for name, data in files.items() if name.startswith(wanted)}


def _matlab(*, compressed: bool) -> bytes:
    table = np.empty((1, 6), dtype=object)
    table[0] = ["x:", np.array([_BOX[::2]]), "y:", np.array([_BOX[1::2]]), "Hi", "h"]
    out = io.BytesIO()
    savemat(out, {"polygt": table}, do_compression=compressed)
    return b"MATLAB 5.0".ljust(116) + out.getvalue()[116:]  # less the date


def _archives() -> dict[str, Files]:
    members = {"in/gt_a.txt": b"4,4,40,4,40,20,4,20,Hi\n", "é" * 60 + "/../../gt_b.txt": b""}
    made = {}
    for name, method in (("stored", zipfile.ZIP_STORED), ("deflated", zipfile.ZIP_DEFLATED)):
        with zipfile.ZipFile(out := io.BytesIO(), "w") as archive:
            for path, data in members.items():
                archive.writestr(zipfile.ZipInfo(path), data, method)
        made[f"zip, {name}"] = {"a.zip": out.getvalue()}
    for name, layout in (("gnu", tarfile.GNU_FORMAT), ("pax", tarfile.PAX_FORMAT)):
        with tarfile.open(fileobj=(out := io.BytesIO()), mode="w", format=layout) as tar:
            for path, data in members.items():
                (member := tarfile.TarInfo(path)).size = len(data)
                tar.addfile(member, io.BytesIO(data))
        made[f"tar, {name}"] = {"a.tar": out.getvalue()[:3584]}
    return made


@cache
def labels() -> dict[str, Files]:
    """Those that we write, as we write them, and then those that we only read."""
    points, rectangle = ",".join(map(str, _BOX)), {"x": 5, "y": 5, "width": 30, "height": 20}
    sized = {"original_width": 64, "original_height": 48}
    word = {"vertices": _PAIRS, "text": "Hi", "legible": True}
    annotation = {"image_id": 1, "bbox": [4, 4, 36, 16], "mask": _BOX, "utf8_string": "Hi"}
    shape = {"label": "text", "shape_type": "polygon", "points": _PAIRS, "description": "Hi"}
    page = {"image_id": "a", "image_width": 64, "paragraphs": [{"lines": [{"words": [word]}]}]}
    question = {"file_path": "a.jpg", "question": "what?", "answers": ["hi"], "question_id": 1}
    flat = {"bbox": [rectangle | sized], "transcription": ["Hi"]}
    inside = {"imagePath": "a.jpg", "imageData": base64.b64encode(_picture()).decode()}
    documents = {
        "coco-text": {"cats": {}, "imgs": {"1": {"file_name": "a.jpg"}}, "anns": {"7": annotation}},
        "hiertext": {"annotations": [page]},
        "labelme": {"shapes": [shape], "imageWidth": 64, "imageHeight": 48, **inside},
        "label-studio, flat": [{"id": 1, "annotation_id": 1, "ocr": "a.jpg", **flat}],
        "st-vqa": {"data": [question]},
    }
    texts = {
        "icdar2013": ("gt_a.txt", '4 4 40 20 "Hi"\n'),
        "ctw1500": ("a.txt", f"{','.join(['104,204,140,204'] * 7)},####Hi\n{points},####Ho\n"),
        "ctw1500, xml": (
            "a.xml",
            f'<Annotataions><image file="a.jpg"><box><label>Hi</label><segs>{points}</segs></box>'
            "</image></Annotataions>",
        ),
        "total-text, authors": (
            "poly_gt_a.txt",
            "x: [[4 40 40 4]], y: [[4 4 20 20]], ornt: [u'h'], transcriptions: [u'Hi']\n",
        ),
        "cvat, video": (
            "a.xml",
            "<annotations><meta><task><start_frame>0</start_frame><stop_frame>2</stop_frame>"
            '<frame_filter>step=1</frame_filter></task></meta><track label="text">'
            '<box frame="1" xtl="4" ytl="4" xbr="40" ybr="20" rotation="5"/></track></annotations>',
        ),
    }
    return {
        **{name: _written(name) for name in writing.WRITABLE},
        **{name: {"a.json": _json(document)} for name, document in documents.items()},
        **{name: {file: text.encode()} for name, (file, text) in texts.items()},
        "total-text, matlab": {"gt_a.mat": _matlab(compressed=False)},
        "total-text, packed matlab": {"gt_a.mat": _matlab(compressed=True)},
        **_archives(),
    }


@cache
def pictures() -> dict[str, Files]:
    (exif := Image.Exif())[0x112] = 6
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    made = {
        "jpeg": _picture(),
        "jpeg, turned": _picture(exif=exif, progressive=True, icc_profile=profile),
        "jpeg, cmyk": _picture(mode="CMYK"),
        "png": _picture("PNG", "RGBA", exif=exif),
        "tiff": _picture("TIFF", "I;16", compression="tiff_lzw"),
        "tiff, floats": _picture("TIFF", "F"),
        **{kind.lower(): _picture(kind) for kind in ("WEBP", "HEIF", "BMP", "GIF")},
    }
    return {name: {"photo": data} for name, data in made.items()}


def with_photo(files: Files) -> Files:
    """Beside the photo that the labels name, so that crops are cut too."""
    return files | dict.fromkeys(("a.jpg", f"train/{_KEY}.jpg"), _picture())


@cache
def scored() -> dict[str, Files]:
    (spotting,), (asked,) = _written("textocr").values(), _written("textvqa").values()
    answered, read = _json([{"question_id": 7, "answer": "café"}]), b"a.jpg\tHi\nb.jpg\tHo\n"
    (captioned,) = _written("textcaps").values()
    said = _json([{"image_id": _KEY, "caption": "a sign"}])
    return {
        "spotting": {"truth": spotting, "predictions": spotting},
        "words": {"truth": read, "predictions": read},
        "vqa": {"truth": asked, "predictions": answered},
        "anls": {"truth": asked, "predictions": answered},
        "captions": {"truth": captioned, "predictions": said},
        "tokens": {
            "truth": _json({"images": {"a": [{"points": _BOX, "text": "Hi"}], "b": ["Ho"]}})
        },
    }


def weights() -> dict[str, Files]:
    about = {"about": json.dumps({"model": "crnn", "alphabet": {"fold_case": True}})}
    tensor = {"dtype": "F32", "shape": [1], "data_offsets": [0, 4]}
    return {"header": {"header": _json({"__metadata__": about, "w": tensor})}}
