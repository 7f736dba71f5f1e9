"""Keeps keys and passwords out of messages and run files."""

import re

# The second form is a password with a bare slash, which a port and a path must not be taken for.
_CREDENTIALS = re.compile(r"(?<=://)([^/]*|[^/:\[]*:(?!\d+/)[^@]*)(?=@)")
_FROM_ENVIRONMENT = re.compile(r"((Bearer|Basic|Token) )?\$\{\w+\}")


def public_address(address: str) -> str:
    """`address` with a `${NAME}` in place of its user, its password and each query value."""
    address = _CREDENTIALS.sub(lambda match: hidden("credentials", match[0]), address)
    base, mark, query = address.partition("?")
    if not mark:
        return address
    pairs = (item.partition("=") for item in query.split("&"))
    return f"{base}?" + "&".join(
        f"{key}={hidden(key, value)}" if value.strip("=") else hidden("query", key)
        for key, _, value in pairs
    )


def hidden(name: str, value: str) -> str:
    if _FROM_ENVIRONMENT.fullmatch(value):
        return value
    return "${ZHADV_" + re.sub("[^A-Z0-9]", "_", name.upper()) + "}"
