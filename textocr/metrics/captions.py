"""Caption scores, by the programs that pycocoevalcap bundles.

Its own wrappers of the Java programs write into its installed folder, and one of them downloads a
parser, so the programs are started from here.
"""

import logging
import os
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from importlib.util import find_spec
from itertools import islice
from pathlib import Path
from statistics import fmean

import orjson

from textocr.errors import InputError

NAMES = {
    "bleu4": "BLEU-4",
    "meteor": "METEOR",
    "rouge_l": "ROUGE-L",
    "spice": "SPICE",
    "cider": "CIDEr",
}
_DROPPED = frozenset(["''", "'", "``", "`", ".", "?", "!", ",", ":", "-", "--", "...", ";"])
_PARSER_JARS = ("stanford-corenlp-3.6.0.jar", "stanford-corenlp-3.6.0-models.jar")
_log = logging.getLogger(__name__)

type References = Sequence[Sequence[str]]


def programs() -> Path:
    """The folder of the Java programs. Refuses if they cannot be run."""
    found = find_spec("pycocoevalcap")
    if not (found and found.submodule_search_locations):
        raise InputError("Caption scores need pycocoevalcap: install textocr-workbench[ml].")
    if not shutil.which("java"):
        raise InputError("Caption scores need Java, and there is no `java` on the PATH.")
    return Path(next(iter(found.submodule_search_locations)))


def _java(what: str, *arguments: object, given: str = "") -> str:
    command = ["java", "-Dfile.encoding=UTF-8", "-XX:+UseSerialGC", *map(str, arguments)]
    done = subprocess.run(command, input=given.encode(), capture_output=True, check=False)
    if done.returncode:
        said = (done.stderr or done.stdout).decode(errors="replace").strip().partition("\n")[0]
        raise InputError(f"{what} failed in Java (exit status {done.returncode}): {said}")
    return done.stdout.decode()


def tokenise(captions: Sequence[str]) -> list[str]:
    """Lower-cased Penn Treebank tokens with spaces between, less most punctuation."""
    jar = programs() / "tokenizer" / "stanford-corenlp-3.4.1.jar"
    # A line break of any kind would put every later caption beside the wrong image.
    given = "".join(" ".join(caption.splitlines()) + "\n" for caption in captions)
    program = "edu.stanford.nlp.process.PTBTokenizer", "-preserveLines", "-lowerCase"
    lines = _java("The tokeniser", "-cp", jar, *program, given=given).split("\n")
    return [
        " ".join(token for token in line.rstrip().split(" ") if token not in _DROPPED)
        for line in lines[: len(captions)]
    ]


def _tokenised(said: Sequence[str], references: References) -> tuple[list[str], References]:
    tokens = iter(tokenise([*said, *(caption for group in references for caption in group)]))
    return list(islice(tokens, len(said))), [list(islice(tokens, len(g))) for g in references]


def _tables(said: Sequence[str], references: References) -> tuple[object, object]:
    return dict(enumerate(map(list, references))), {n: [one] for n, one in enumerate(said)}


def bleu4(said: Sequence[str], references: References) -> float:
    """Of captions that are tokenised already."""
    from pycocoevalcap.bleu.bleu import Bleu

    return float(Bleu(4).compute_score(*_tables(said, references), verbose=0)[0][3])


def score(said: Sequence[str], references: References) -> dict[str, float | None]:
    """Each of `NAMES`, for one caption an image. SPICE is None where it cannot be run."""
    said, references = _tokenised(said, references)
    from pycocoevalcap.cider.cider import Cider
    from pycocoevalcap.rouge.rouge import Rouge

    if not any(map(any, references)):
        raise InputError("The reference captions hold no word.")
    tables = _tables(said, references)
    return {
        "bleu4": bleu4(said, references),
        "meteor": _meteor(said, references),
        "rouge_l": float(Rouge().compute_score(*tables)[0]),
        "spice": _spice(said, references),
        "cider": float(Cider().compute_score(*tables)[0]),
    }


def _meteor(said: Sequence[str], references: References) -> float:
    # Its files hold as many references for every image. A repeated one never changes the best.
    most = max(map(len, references))
    padded = [group[n % len(group)] for group in references for n in range(most)]
    with tempfile.TemporaryDirectory() as scratch:
        files = Path(scratch, "said"), Path(scratch, "references")
        for file, lines in zip(files, (said, padded), strict=True):
            file.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
        jar = programs() / "meteor" / "meteor-1.5.jar"
        out = _java("METEOR", "-Xmx2G", "-jar", jar, *files, "-l", "en", "-norm", "-r", most, "-q")
    return float(out.split()[-1])


def _spice(said: Sequence[str], references: References) -> float | None:
    home = programs() / "spice"
    given = os.environ.get("TEXTOCR_SPICE_PARSER")
    parser = [Path(given or home / "lib", name) for name in _PARSER_JARS]
    if missing := [jar for jar in parser if not jar.is_file()]:
        if given:
            _log.warning("SPICE is not computed: there is no %s", missing[0])
        return None
    pairs = enumerate(zip(said, references, strict=True))
    entries = [{"image_id": n, "test": one, "refs": list(group)} for n, (one, group) in pairs]
    with tempfile.TemporaryDirectory() as scratch:
        asked, answered = Path(scratch, "in.json"), Path(scratch, "out.json")
        asked.write_bytes(orjson.dumps(entries))
        jars = os.pathsep.join(map(str, [home / "spice-1.0.jar", *parser]))
        program = "edu.anu.spice.SpiceScorer", asked, "-out", answered, "-silent"
        try:
            _java("SPICE", "-Xmx8G", "-cp", jars, *program)
        except InputError as error:
            _log.warning("%s", error)  # the other scores, or a whole training, still stand
            return None
        results = orjson.loads(answered.read_bytes())
    return fmean(result["scores"]["All"]["f"] or 0.0 for result in results)
