"""One of a run's processes under `torchrun`. It leaves its result or its refusal in a file."""

import sys
import time
from pathlib import Path

import django
import orjson

from core.outages import outage_behind
from ml.loop import team
from textocr.errors import InputError

_PROGRESS_SECONDS = 0.5


def _main(run_id: str, holder: str, folder: str) -> None:
    django.setup()
    from core import background  # models cannot be imported before that
    from ml.runs.models import Run
    from ml.runs.training import result
    from ml.runs.watching import Resuming, RowWatcher

    written_at = 0.0

    def write(stage: str, done: int, total: int) -> None:
        nonlocal written_at
        if time.monotonic() - written_at > _PROGRESS_SECONDS:
            written_at = time.monotonic()
            lease.update(stage=stage, done=done, total=total)

    row = Run.objects.filter(pk=run_id, holder=holder, state=Run.State.RUNNING)
    run, lease = row.get(), background.Lease(row, write)
    try:
        answer = result(run, RowWatcher(run, lease) if team.LEADS else Resuming(run))
    except InputError as error:
        answer = {"error": str(error)}
    except Exception as error:
        if not (outage := outage_behind(error)):
            raise
        answer = {"error": str(error), "outage": outage.name}
    Path(folder, f"{team.RANK}.json").write_bytes(orjson.dumps(answer))
    sys.exit("error" in answer)


if __name__ == "__main__":
    _main(*sys.argv[1:])
