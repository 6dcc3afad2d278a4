from typing import Any

from ml.runs import options


class Options(options.Options):
    def spotter_options(self) -> dict[str, Any] | None:
        return {}
