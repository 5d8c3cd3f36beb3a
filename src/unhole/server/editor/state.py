"""What the page is told about a document."""

from pydantic import BaseModel

from unhole.geometry import Box
from unhole.server.editor.document import Changes, Document
from unhole.server.editor.edits import usual_margin
from unhole.server.editor.history import FILL, JOB
from unhole.server.work import heard


class Summary(BaseModel):
    """Known without loading the picture."""

    id: str
    name: str
    modified: float
    edited: bool
    unsaved: bool

    @classmethod
    def of(cls, document: Document) -> "Summary":
        history, facts = document.history, document.history.facts
        return cls(
            id=document.id, name=facts.name, modified=facts.modified, edited=bool(history.ids), unsaved=history.unsaved
        )


class State(Summary):
    width: int
    height: int
    levels: int
    format: str
    bits: int
    lossless: bool
    formats: list[str]  # those that can hold it
    margin: int
    revision: int
    changed: Changes  # since the revision before
    marked: Box
    has_hole: bool
    has_fill: bool
    can_retry: bool
    jobs: list[int]  # when these change, so may the whole picture and its size
    can_undo: bool
    can_redo: bool
    warnings: list[str]


def state(document: Document, changed: Changes | None = None) -> State:
    sheet, history = document.sheet, document.history
    return State(
        **Summary.of(document).model_dump(),
        width=sheet.box.right,
        height=sheet.box.bottom,
        levels=len(sheet.views["picture"].levels),
        format=sheet.picture.format or "",
        bits=sheet.picture.bits,
        lossless=sheet.picture.lossless,
        formats=sheet.formats,
        margin=usual_margin(sheet),
        revision=document.revision,
        changed=changed or {},
        marked=sheet.marked,
        has_hole=sheet.has_hole,
        has_fill=FILL in map(history.ids.get, history.done),
        can_retry=history.last_fill is not None,
        jobs=[number for number in history.done if history.ids[number] == JOB],
        can_undo=bool(history.done),
        can_redo=bool(history.undone),
        warnings=heard(),
    )
