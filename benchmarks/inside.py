"""What `speed` needs from within an installation: `python -m benchmarks.inside [PROJECT]`.

Prints the routes of its pages. A project that is named is given a history first.
"""

import json
import re
import sys

from workbench.startup import workbench_open

if __name__ == "__main__":
    with workbench_open():
        from annotator.models import Photo
        from benchmarks.history import history_invent
        from core.api import operations_of
        from core.projects import project_named
        from workbench.reference.schema import routes

        for name in sys.argv[1:]:
            history_invent(project_named(name), Photo.objects.latest("pk"))
        pages = (route for route, pattern in routes() if not operations_of(pattern.callback))
        print(json.dumps([re.sub(r"<(?:\w+:)?(\w+)>", r"{\1}", route) for route in pages]))
