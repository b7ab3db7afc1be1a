import io

from django.core.management import call_command


def run_command(*arguments):
    """In this process. Return what it prints."""
    printed = io.StringIO()
    call_command(*map(str, arguments), stdout=printed)
    return printed.getvalue()
