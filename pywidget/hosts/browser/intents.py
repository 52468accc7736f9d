"""Everything that the page can ask of a controller.

Each method is one intent. Its signature and docstring are the source of the worker's dispatch,
of the page's stub and of the published TypeScript declaration. An intent takes effect before it
returns, so that a later one cannot overtake it: an `async def` would start too late for that.
"""

from collections.abc import Awaitable
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, ClassVar, Protocol

from ...controller import Controller
from ...conversation.branch import Part
from ...conversation.entries import Rating
from ...errors import AgentError, Code, as_agent_error
from ...protocol.json_codec import OMIT_NONE, JsonObject, members
from ...protocol.messages import Base64Image, ImageBlock, UrlImage
from ...tasks import ended, spawn
from ...tools import Attachment, ToolProgress
from ...views.nodes import Nodes
from ...views.recovery import Remedy
from .bridge import Remote
from .dispatch import intent
from .file_link import FileLink
from .model_choice import ModelChoice, ModelChoices
from .table_pages import TablePages

if TYPE_CHECKING:
    from ...files.new_file import NewFile

Done = Awaitable[None]


@dataclass(frozen=True, slots=True)
class ImageAttachment:
    source: UrlImage | Base64Image


@dataclass(frozen=True, slots=True)
class FileSource:
    """A file that has been read, and can be sent with a message."""

    type: ClassVar = "file"
    blob: str
    name: str = ""
    profile: str = ""
    """What the model will be told of it."""


@dataclass(frozen=True, slots=True)
class MessageAttachment:
    source: UrlImage | Base64Image | FileSource


@dataclass(frozen=True, slots=True)
class ExportHeadings:
    user: str | None = field(default=None, metadata=OMIT_NONE)
    assistant: str | None = field(default=None, metadata=OMIT_NONE)


@dataclass(frozen=True, slots=True)
class SaveAsNewOptions:
    last_turn_only: bool = False


@dataclass(frozen=True, slots=True)
class ApprovalOptions:
    together: bool = False
    """Also answers the calls in `pendingConfirmation.following`."""


@dataclass(frozen=True, slots=True)
class RejectionOptions(ApprovalOptions):
    reason: str = ""
    """The model reads its first 2,000 characters."""


class Host(Protocol):
    """What a session keeps beside its controller."""

    tables: TablePages
    models: ModelChoice

    def set_api_key(self, key: str | None) -> None: ...
    def clear_traces(self) -> Done: ...
    def claim_conversations(self) -> Done: ...
    def hear(self, news: str) -> None: ...
    def take_up(self) -> Done: ...
    def erase(self, closed: Done) -> Done: ...
    def release(self, disposed: Done) -> Awaitable[str | None]: ...


class Intents:
    def __init__(self, controller: Controller, host: Host, page: Remote, files: FileLink) -> None:
        self._controller = controller
        self._host = host
        self._page = page
        self._files = files
        self._unsent: dict[str, NewFile] = {}
        files.controllers.add(controller)

    @intent("custom")
    def initialize(self, preferred_id: str | None = None) -> Done:
        """Lists the conversations, and opens this one, or else the one that was open last."""
        return self._controller.initialize(preferred_id)

    @intent("run")
    def refresh_conversations(self) -> Done:
        return self._controller.refresh_conversations()

    @intent("navigate")
    def load_conversation(self, id: str) -> Done:
        return self._controller.load_conversation(id)

    @intent("interrupt")
    def start_new_conversation(self) -> None:
        self._controller.start_new_conversation()

    @intent("write")
    def delete_conversation(self, id: str) -> Done:
        """This and the next five reject when they fail. Other intents report failures in the
        state."""

        async def delete() -> None:
            await self._controller.delete_conversation(id)
            self._files.end_notebooks(id)

        return spawn(delete())

    @intent("write")
    def rename_conversation(self, id: str, title: str) -> Done:
        return self._controller.rename_conversation(id, title)

    @intent("read")
    def export_conversation(
        self, id: str, headings: ExportHeadings | None = None
    ) -> Awaitable[str]:
        """The conversation as Markdown."""
        return self._controller.export_conversation(id, members(headings) if headings else None)

    @intent("read")
    def search_conversations(self, query: str) -> Awaitable[tuple[str, ...]]:
        """The ids of the listed conversations whose title or text has every word of `query`."""
        return self._controller.search_conversations(query)

    @intent("read")
    def read_attachment(self, blob: str) -> Awaitable[bytes]:
        """The bytes of an attached file, or of an output in `state.toolRuns`. A table's are CSV."""
        return self._controller.read_attachment(blob)

    @intent("read", public=False)
    def read_rows(
        self, blob: str, page: int, column: int | None, descending: bool
    ) -> Awaitable[Nodes]:
        """A page of a table, sorted by that column if there is one."""
        return self._host.tables.read(blob, page, column, descending)

    @intent("write")
    def claim_conversations(self) -> Done:
        """Gives the logged-in user the conversations that `state.unclaimedConversations` counts."""
        return self._host.claim_conversations()

    @intent("custom")
    def send_message(
        self, text: str, attachments: tuple[MessageAttachment, ...] = (), *, queue: bool
    ) -> Done:
        """Rejects for a file that `attachFile` has not given, or that has been sent."""
        images, files = self._sorted(attachments)
        sent = self._controller.send_message(text, images, files, queue=queue)
        return self._then_let_go(sent) if files else sent

    @intent("read")
    def queue_message(
        self, text: str, attachments: tuple[MessageAttachment, ...] = ()
    ) -> Awaitable[bool]:
        """Like `sendMessage`, but during a turn it waits in `state.queuedMessages` for the model's
        next step. Resolves to whether it was sent: Stop, a failure and a navigation drop it."""
        return self._controller.queue_message(text, *self._sorted(attachments))

    @intent("notify")
    def unqueue_message(self, id: str) -> None:
        self._controller.unqueue_message(id)

    @intent("write")
    def rate_answer(self, message_id: str, rating: Rating | None, comment: str = "") -> Done:
        """Stores the rating, fires a `feedback` event, and tells a gateway, with the question and
        the answer. Null takes it back. Rejects if the gateway could not be told."""
        return self._controller.rate_answer(message_id, rating, comment)

    @intent("read")
    def list_models(self) -> Awaitable[ModelChoices]:
        """The project's `[model] choices`, and the one that answers."""
        return self._host.models.current()

    @intent("write")
    def choose_model(self, name: str) -> Done:
        """It answers from the next turn on, and the browser remembers it."""
        self._host.models.choose(name)
        return self._host.models.save()

    @intent("read")
    def attach_file(self, name: str, data: bytes) -> Awaitable[FileSource]:
        """Reads a file for `sendMessage`, or rejects with the cause. It takes over `data`'s
        buffer, and needs [files]."""

        async def read() -> FileSource:
            report = partial(self._page.notify, "showFileProgress")
            file = await self._files.read(name, data, report)
            self._unsent[file.blob] = file
            return FileSource(file.blob, file.name, file.profile.text)

        return read()

    @intent("notify")
    def detach_file(self, blob: str) -> None:
        """Frees the memory of a file that will not be sent after all."""
        if self._unsent.pop(blob, None):
            spawn(self._files.forget(blob))

    @intent("run")
    def edit_message(self, message_id: str, text: str) -> Done:
        """Asks a question in other words. The old one stays, as another version. Rejects for an
        unknown id."""
        return self._controller.edit_message(message_id, text)

    @intent("run")
    def regenerate(self) -> Done:
        """Answers the last question again. The old answer stays, as another version."""
        return self._controller.regenerate()

    @intent("run")
    def select_version(self, message_id: str, index: int, of: Part | None = None) -> Done:
        """Shows another version of a question or an answer. Rejects unless `state.versions` has
        it."""
        return self._controller.select_version(message_id, index, of)

    @intent("run")
    def continue_answer(self, request: str | None = None) -> Done:
        """Goes on after a stop or `max-tokens`. After a partial answer, `request` is sent to ask
        for it."""
        return self._controller.continue_answer(request)

    @intent("run")
    def retry(self) -> Done:
        """Tries again whatever failed last: a navigation, a turn, or the save after it."""
        return self._controller.retry()

    @intent("answer")
    def approve_tool(self, interrupt_id: str = "", options: ApprovalOptions | None = None) -> None:
        """Throws unless that confirmation, by default the pending one, still waits for an
        answer."""
        self._controller.approve_tool(interrupt_id, together=bool(options and options.together))

    @intent("answer")
    def reject_tool(self, interrupt_id: str = "", options: RejectionOptions | None = None) -> None:
        options = options or RejectionOptions()
        self._controller.reject_tool(interrupt_id, options.reason, together=options.together)

    @intent("answer")
    def allow_tool(self, interrupt_id: str = "") -> None:
        """Approves the call, and later ones to its tool in this conversation. Throws unless
        `canAllow`."""
        self._controller.allow_tool(interrupt_id)

    @intent("run")
    def answer_question(self, id: str, values: JsonObject | None = None) -> Done:
        """Answers `state.pendingQuestion` with text for each field, by name. Without `values` it
        is skipped."""
        if values and not all(isinstance(value, str) for value in values.values()):
            raise AgentError(Code.INVALID_ARGUMENT, "Each of the values must be a string.")
        self._controller.answer_question(id, values)
        return ended()

    @intent("notify")
    def revoke_tool(self, name: str) -> None:
        self._controller.revoke_tool(name)

    @intent("interrupt")
    def abort(self) -> None:
        self._controller.abort()

    @intent("run")
    def save_as_new_conversation(self, options: SaveAsNewOptions | None = None) -> Done:
        """Keeps what is on screen as a new conversation, when it was deleted or is too
        large."""
        last_turn_only = bool(options and options.last_turn_only)
        return self._controller.save_as_new_conversation(last_turn_only=last_turn_only)

    @intent("run")
    def drop_images(self) -> Done:
        """Removes the images from the current conversation, and saves it."""
        return self._controller.drop_images()

    @intent("custom")
    def set_api_key(self, key: str | None) -> None:
        """The key for `provider`."""
        self._host.set_api_key(key)

    @intent("custom")
    def erase_local_data(self) -> Done:
        """Erases the conversations, drafts, traces and keys in this controller's storage scope."""
        for blob in list(self._unsent):
            self.detach_file(blob)
        self._files.end_notebooks(None)
        return self._host.erase(self._controller.close_conversation())

    @intent("run", public=False)
    def apply_remedy(self, remedy: Remedy) -> Done:
        """Takes one of the ways out that the widget offers for an error."""
        controller = self._controller
        match remedy:
            case "retry":
                return controller.retry()
            case "save-as-new":
                return controller.save_as_new_conversation()
            case "drop-images":
                return self._then_answer(controller.drop_images())
            case "move-last-turn":
                return self._then_answer(controller.save_as_new_conversation(last_turn_only=True))

    @intent("custom", public=False)
    def arrive(self, preferred_id: str | None, note: str) -> Done:
        """Like `initialize`, but goes on with the turn whose action loaded this page."""
        return self._controller.arrive(note, preferred_id)

    @intent("run", public=False)
    def take_up(self) -> Done:
        """Resolves once a turn that the last page has left to its relay is under way here."""
        return self._host.take_up()

    @intent("custom", public=False)
    def recover(self, conversation_id: str | None, cause: Exception) -> Done:
        """Reopens the conversation of a worker that has died, and shows why it died."""
        return self._controller.recover(conversation_id, as_agent_error(cause))

    @intent("custom", public=False)
    def lock_out(self, cause: Exception) -> None:
        """The page has learnt that the user has logged out, or is another."""
        self._controller.lock_out(as_agent_error(cause))

    @intent("custom", public=False)
    def show_on_card(
        self, call_id: str, progress: ToolProgress | None, attachments: tuple[Attachment, ...]
    ) -> None:
        self._controller.show_on_card(call_id, progress, attachments)

    @intent("custom", public=False)
    def hear(self, news: str) -> None:
        """What another tab has announced."""
        self._host.hear(news)

    @intent("custom", public=False)
    def catch_up(self) -> Done:
        """The page is back from the back/forward cache."""
        return spawn(self._controller.catch_up())

    @intent("custom", public=False)
    def clear_traces(self) -> Done:
        return self._host.clear_traces()

    @intent("custom", public=False)
    def dispose(self) -> Awaitable[str | None]:
        """Resolves when nothing more will be saved, to the account that it was saved for."""
        return self._host.release(self._controller.dispose())

    def _sorted(
        self, attachments: tuple[MessageAttachment, ...]
    ) -> "tuple[list[ImageBlock], list[NewFile]]":
        images, files = [], {}
        for source in (each.source for each in attachments):
            if not isinstance(source, FileSource):
                images.append(ImageBlock(source))
            elif source.blob in self._unsent:
                files[source.blob] = self._unsent[source.blob]
            else:
                problem = f"{source.name or 'A file'} is no longer attached. Attach it again."
                raise AgentError(Code.INVALID_ARGUMENT, problem)
        return images, [*files.values()]

    async def _then_let_go(self, sent: Done) -> None:
        """A question that is not saved can return to the composer, along with its files."""
        await sent
        if not self._controller.state.unsaved:
            for file in self._controller.files:
                self._unsent.pop(file.blob, None)

    async def _then_answer(self, change: Done) -> None:
        """Asks the model again, unless the turn had its answer and only the save failed."""
        await change
        state = self._controller.state
        if not state.error and state.messages and state.messages[-1].role != "assistant":
            await self._controller.retry()
