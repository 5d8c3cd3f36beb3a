"""What the page is told about a document."""

from pydantic import BaseModel

from unhole.geometry import Box
from unhole.server.downloads import printable
from unhole.server.editor.document import Changes, Document, Standing
from unhole.server.editor.finds import Outline, outlines
from unhole.server.editor.marking import usual_margin
from unhole.server.editor.retrying import standing_offer
from unhole.server.editor.step import AVOID, GUIDE, HOLE, Kind
from unhole.server.editor.wording import reworded
from unhole.server.work import heard


class Summary(BaseModel):
    """Known without loading the picture."""

    id: str
    name: str
    modified: float
    position: int  # when this changes, so may the thumbnail
    revision: int
    edited: bool  # it has steps, though they may be undone
    standing: Standing
    discarded: bool

    @classmethod
    def of(cls, document: Document) -> "Summary":
        facts = document.history.facts
        known = {name: getattr(document, name) for name in ("id", "revision", "standing")}
        return cls(**facts._asdict(), **known, edited=bool(document.history.ids))


class Offered(BaseModel):
    """The fills of Try again, of which the first is the one from before."""

    count: int
    chosen: int
    serial: int  # tells one offer from the next


class State(Summary):
    width: int
    height: int
    levels: int
    format: str
    bits: int
    lossless: bool
    keeps_blocks: bool  # saved as the JPEG that it is, most of it is not encoded again
    formats: list[str]  # those that can hold it
    output: str | None  # the folder to which saving writes
    margin: int
    since: int  # the revision that `changed` starts from
    changed: Changes
    pixels: str  # when this changes, so have they
    marked: Box
    outlines: list[Outline]  # of the finds
    has_hole: bool
    has_guide: bool
    has_protection: bool
    has_fill: bool
    can_retry: bool
    offer: Offered | None
    jobs: list[int]  # when these change, so may the whole picture and its size
    can_undo: bool
    can_redo: bool
    warnings: list[str]


def state(document: Document, changed: Changes | None = None, since: int | None = None) -> State:
    working, history, offer = document.working, document.history, standing_offer(document)
    picture, made = working.picture, history.done_of(Kind.FILL, Kind.JOB)
    return State(
        **Summary.of(document).model_dump(),
        width=working.box.right,
        height=working.box.bottom,
        levels=len(working.views["picture"].levels),
        format=picture.format or "",
        bits=picture.bits,
        lossless=picture.lossless,
        keeps_blocks=picture.format == "JPEG" and not (picture.rebuilt or working.retoned),
        formats=working.formats,
        output=printable(str(document.output)) if document.output else None,
        margin=usual_margin(working),
        since=since or document.revision,
        changed=changed or {},
        pixels=f"{history.done_of(Kind.JOB)} {working.version}",
        marked=working.marked,
        outlines=outlines(working),
        has_hole=working.has(HOLE),
        has_guide=working.has(GUIDE),
        has_protection=working.has(AVOID),
        has_fill=bool(history.done_of(Kind.FILL)),
        can_retry=bool(made) and (history.ids[made[-1]] == Kind.FILL or working.just_extended),
        offer=Offered(count=len(offer.steps), chosen=offer.chosen, serial=offer.serial) if offer else None,
        jobs=history.done_of(Kind.JOB),
        can_undo=bool(history.done),
        can_redo=bool(history.undone),
        warnings=list(dict.fromkeys(map(reworded, heard()))),
    )
