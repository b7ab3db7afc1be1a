import secrets

TOKEN_LENGTH = 32


def new_token() -> str:
    """An id that cannot be guessed and tells nothing."""
    return secrets.token_hex(TOKEN_LENGTH // 2)
