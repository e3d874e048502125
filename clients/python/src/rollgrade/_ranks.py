"""Work that needs the rows of every torch.distributed rank."""

import sys
from collections.abc import Callable
from typing import Any, TypeVar

from rollgrade.errors import RollgradeError

Row = TypeVar("Row")
Outcome = TypeVar("Outcome")


def on_all_rows(
    own_rows: Callable[[], list[Row]], work: Callable[[list[Row]], Outcome]
) -> tuple[Outcome, slice]:
    """Runs `work` once, on rank 0, with all ranks' rows in rank order.

    Every rank gets its outcome, and the place of its own rows. A failure on one rank is raised on all,
    because the others would otherwise wait for it until the process group's time-out.
    """
    # Looked up, not imported: a process that has not loaded torch has no ranks.
    distributed = sys.modules.get("torch.distributed")
    if distributed is None or not (distributed.is_available() and distributed.is_initialized()):
        return work(own_rows()), slice(None)

    rank = distributed.get_rank()
    shares: list[Any] = [None] * distributed.get_world_size()
    distributed.all_gather_object(shares, _or_failure(own_rows, rank))
    rows = [row for share in shares for row in _unless_failure(share)]
    box = [_or_failure(lambda: work(rows), rank) if rank == 0 else None]
    distributed.broadcast_object_list(box, src=0)
    start = sum(map(len, shares[:rank]))
    return _unless_failure(box[0]), slice(start, start + len(shares[rank]))


def _or_failure(step: Callable[[], object], rank: int) -> object:
    try:
        return step()
    except RollgradeError as error:
        return error
    except Exception as error:  # Restated, since not every exception can be pickled.
        return RollgradeError(f"On rank {rank}, {type(error).__name__}: {error}")


def _unless_failure(value: Any) -> Any:
    if isinstance(value, RollgradeError):
        raise value
    return value
