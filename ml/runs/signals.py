from django.dispatch import Signal

run_succeeded = Signal()  # run; sent by the worker, once the result is stored
