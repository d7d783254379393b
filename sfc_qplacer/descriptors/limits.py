"""The most that a file may hold. Each limit lies well above real use."""

from typing import NamedTuple


class Size(NamedTuple):
    """How large a file may be, both as it is written and with its aliases expanded."""

    mebibytes: int
    values: int

    @property
    def bytes(self) -> int:
        return self.mebibytes * 2**20


DESCRIPTOR = Size(mebibytes=1, values=100_000)
INVENTORY = Size(mebibytes=64, values=3_000_000)
#: A request has room for a template and its parameters, each at its own limit and escaped.
BODY = Size(mebibytes=4, values=2 * DESCRIPTOR.values)
NESTING = 64

NAME_LENGTH = 255
#: Sums of amounts must stay exact in 64 bits.
AMOUNT = 10**12

VNFS = 256
REPLICAS = 64
#: All replicas of all VNFs of one chain.
SERVERS = 512
PATHS = 32
RULES = 256
CLASSIFIERS = 64
PORTS = 32
#: Nova takes 65,535 bytes once they are encoded in base64.
USER_DATA_BYTES = 65_535 // 4 * 3

SITES = 10_000
HOSTS = 100_000
#: Any list or mapping that has no limit of its own.
ITEMS = 1_000
