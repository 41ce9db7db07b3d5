"""A place in the stream of stored messages."""

from typing import NamedTuple


class Position(NamedTuple):
    """Just after one message. A restored database reuses numbers, but never a number with its token."""

    seq: int
    token: str | None
    stored_at: float

    @classmethod
    def parse(cls, value: object) -> "Position":
        """Read a position from a JSON object, or raise ValueError."""
        match value:
            case {"seq": int(seq), "token": str() | None as token, "stored_at": int() | float() as stored_at}:
                if 0 <= seq < 2**63 and 0 <= stored_at < 2**63 and (token is None or token.isalnum()):
                    return cls(seq, token, stored_at)
        raise ValueError("a position needs the seq, token and stored_at of a message")


START = Position(0, None, 0)
