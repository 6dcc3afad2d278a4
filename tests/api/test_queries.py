"""No page or operation asks the database once for each of the things that it shows."""

import re
from collections import Counter

from django.db import connection

from core.api import operations_of
from core.models import User
from tests.helpers import signed_in
from workbench.reference.schema import routes


def test_no_statement_is_repeated_for_each_of_three_or_more_rows(project, ids):
    for _ in range(3):
        hook = project.webhooks.create(url="http://localhost/", events=[], secret="")
        hook.deliveries.create(event="test", data={})
    ids, operator = ids | {"webhook_id": hook.pk}, signed_in(User.objects.create_superuser("o"))
    asked, repeated, shown = Counter(), [], 0

    def count(execute, sql, *rest):
        asked[sql] += 1
        return execute(sql, *rest)

    for route, pattern in routes():
        template = re.sub(r"<(?:\w+:)?(\w+)>", r"{\1}", route)
        reads = "GET" in (operations_of(pattern.callback) or ["GET"])
        if reads and set(re.findall(r"{(\w+)}", template)) <= ids.keys():
            asked.clear()
            with connection.execute_wrapper(count):
                shown += operator.get(template.format(**ids)).status_code == 200
            repeated += [(route, sql) for sql, times in asked.items() if times >= 3]
    assert shown > 70
    assert repeated == []
