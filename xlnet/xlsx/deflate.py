"""A compressor for zipfile that works on other threads while the next XML is being made."""

from collections import deque
from concurrent.futures import Executor, Future

from isal import isal_zlib

THREADS = 2
_BLOCK_BYTES = 1_000_000
_MOST_WAITING = 4


class Deflater:
    """Blocks are deflated each on its own. Ended on a whole byte, they join into one stream."""

    def __init__(self, threads: Executor) -> None:
        self._threads = threads
        self._pieces: list[bytes] = []
        self._size = 0
        self._blocks: deque[Future[bytes]] = deque()

    def compress(self, data: bytes) -> bytes:
        self._pieces.append(data)
        self._size += len(data)
        if self._size >= _BLOCK_BYTES:
            self._blocks.append(self._threads.submit(_block, self._pieces, isal_zlib.Z_SYNC_FLUSH))
            self._pieces, self._size = [], 0
        return self._blocks.popleft().result() if len(self._blocks) > _MOST_WAITING else b""

    def flush(self) -> bytes:
        last = _block(self._pieces, isal_zlib.Z_FINISH)
        return b"".join([*(block.result() for block in self._blocks), last])


def _block(pieces: list[bytes], ending: int) -> bytes:
    compressor = isal_zlib.compressobj(1, wbits=-15)
    return compressor.compress(b"".join(pieces)) + compressor.flush(ending)
