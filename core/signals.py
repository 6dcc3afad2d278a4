from django.dispatch import Signal

# Sent with `project_id` and `user_id`, inside the transaction that removes the member.
member_removed = Signal()
# Sent by a task's class with `task_id`, inside the transaction that makes it succeeded, failed or
# cancelled.
task_finished = Signal()
