"""The one way to run long work, in the foreground or on a Celery worker."""
