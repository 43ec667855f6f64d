"""Modal questions. Every text that they show is plain, never markup."""

from collections.abc import Callable, Mapping, Sequence
from typing import ClassVar, Generic, NamedTuple, TypeVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, VerticalScroll
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Input, Label, OptionList

from mcterm.errors import McTermError, printable

Answer = TypeVar("Answer")


class Dialog(ModalScreen[Answer | None]):
    """A box with a title. Escape dismisses it with None."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "dismiss(None)", "Cancel")]
    hint = "enter accepts · esc cancels"

    def __init__(self, title: str, message: str) -> None:
        super().__init__()
        self._heading, self._message = title, message

    def compose(self) -> ComposeResult:
        with VerticalScroll(can_focus=False) as box:
            box.border_title = Content(printable(self._heading))
            box.border_subtitle = self.hint
            if self._message:
                lines = map(printable, self._message.splitlines())
                yield Label("\n".join(lines), markup=False, classes="message")
            yield from self.compose_body()

    def compose_body(self) -> ComposeResult:
        yield from ()


class Choice(NamedTuple, Generic[Answer]):
    key: str
    label: str
    answer: Answer


class ChoiceDialog(Dialog[Answer]):
    """Dismisses with the answer of a choice, picked by its key, by arrows and enter, or by click.

    Enter picks the first, so put the safest there.
    """

    def __init__(self, title: str, message: str, choices: Sequence[Choice[Answer]]) -> None:
        super().__init__(title, message)
        self._choices = choices

    def compose_body(self) -> ComposeResult:
        yield OptionList(
            *(
                Content.assemble((f" {choice.key}  ", "bold"), printable(choice.label))
                for choice in self._choices
            )
        )

    def on_key(self, event: events.Key) -> None:
        for choice in self._choices:
            if choice.key in (event.key, event.character) and self.is_active:
                event.stop()
                self.dismiss(choice.answer)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        event.stop()
        if self.is_active:
            self.dismiss(self._choices[event.option_index].answer)


class Field(NamedTuple):
    label: str
    value: str = ""
    # Shown while the field is empty.
    hint: str = ""


class FormDialog(Dialog[Answer]):
    """Asks for lines of text, and dismisses with what `parse` makes of them.

    `parse` gets the texts under the names in `fields`. If it raises McTermError, the dialog shows
    the message and stays open.
    """

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down", "app.focus_next", "Next field"),
        Binding("up", "app.focus_previous", "Previous field"),
    ]

    def __init__(
        self,
        title: str,
        fields: Mapping[str, Field],
        parse: Callable[[dict[str, str]], Answer],
        message: str = "",
    ) -> None:
        super().__init__(title, message)
        self._fields, self._parse = fields, parse

    def compose_body(self) -> ComposeResult:
        width = max(len(field.label) for field in self._fields.values())
        for name, field in self._fields.items():
            with Horizontal():
                yield Label(field.label.ljust(width), markup=False)
                entry = Input(printable(field.value), field.hint, name=name, compact=True)
                # Blinking would keep a slow link busy.
                entry.cursor_blink = False
                yield entry
        yield Label(id="error", markup=False)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        event.stop()
        if not self.is_active:
            return
        try:
            answer = self._parse({str(each.name): each.value.strip() for each in self.query(Input)})
        except McTermError as error:
            label = self.query_one("#error", Label)
            label.update(str(error))
            label.display = True
        else:
            self.dismiss(answer)


class PromptDialog(FormDialog[Answer]):
    """A form of one field."""

    def __init__(
        self, title: str, field: Field, parse: Callable[[str], Answer], message: str = ""
    ) -> None:
        super().__init__(title, {"text": field}, lambda texts: parse(texts["text"]), message)
