from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection, transaction


def send_on_a_new_connection():
    from workbench.celery import app  # only now do the settings name the test database

    with app.connection_for_write() as broker:
        app.send_task("annotator.import", [0], queue="default", connection=broker)


@pytest.mark.django_db(transaction=True)
def test_a_first_message_does_not_wait_for_a_worker_that_is_reading():
    with ThreadPoolExecutor(1) as sender, transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("SELECT pgmq.read('default', 0, 1)")  # as a long poll holds the queue
        sender.submit(send_on_a_new_connection).result(timeout=10)
