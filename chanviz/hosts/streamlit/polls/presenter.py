"""What the presenter's stage can do with its poll."""

from typing import Literal

from chanviz.engine.params import P
from chanviz.hosts.streamlit.visit import Visit

Order = Literal["show", "clear", "close"]


def carry_out(visit: Visit[P], order: Order) -> None:
    """Each order ends with the poll's counts in the picture, as a change that Back undoes."""
    if (poll := visit.poll) is None:
        return
    if order == "clear":
        poll.poll.clear()
    elif order == "close":
        poll.poll.close()
        visit.poll = None
    visit.close_sweep()
    poll.show(visit.live)


def take_over(visit: Visit[P], earlier: Visit[P]) -> None:
    """After a reload, the poll moves from the tab's earlier visit to its new one."""
    if (poll := earlier.poll) is None or visit.poll or earlier.name != visit.name:
        return
    earlier.poll, visit.poll = None, poll
    if poll.is_shown(earlier.live):  # the link may lag behind the last votes
        poll.show(visit.live)
