from django.dispatch import Signal

# Sent with `export`, once it is frozen.
export_ready = Signal()
# Sent with `project_id`, inside a transaction that imports images or makes them gold.
images_changed = Signal()
# Sent with `job`, inside the transaction that accepts it. Not for imported work.
job_accepted = Signal()
# Sent with `job`, still locked, and the `seconds` of work that went into it.
job_submitted = Signal()
