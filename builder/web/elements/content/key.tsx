// The visitor's own API key: the form that asks for it, and the line that changes or forgets it.

import { fill } from "../../common/language";
import type { Chat, Props } from "../chat/chat";
import { ErrorText } from "../chat/error-text";
import { focusComposer, onEscape } from "../chat/keyboard";
import { takeFocus } from "./buttons";

/** Null forgets the key. */
function submitKey(chat: Chat, key: string | null): void {
  chat.useVisitorKey(key);
  if (key && chat.controller.getState().error) void chat.controller.intents.retry();
  chat.setPanel({ editingKey: false });
}

/** Not from the page, nor from a message that is being typed, whose words would become the key. */
function takeFocusIfIdle(field: HTMLElement | null): void {
  const focused = (field?.getRootNode() as ShadowRoot | undefined)?.activeElement;
  if (focused && !(focused as HTMLTextAreaElement).value) field?.focus();
}

function KeyForm({ chat, texts }: Props) {
  const { error } = chat.controller.getState();
  const close = (event: Event, act: () => void) => {
    event.preventDefault();
    focusComposer(event);
    act();
  };
  const submit = (event: SubmitEvent) => {
    const key = String(new FormData(event.target as HTMLFormElement).get("key")).trim();
    close(event, () => submitKey(chat, key || null));
  };
  const cancel = (event: Event) => close(event, () => chat.setPanel({ editingKey: false }));
  const asked = chat.wantsKey;
  return (
    <form
      class="card key"
      onSubmit={submit}
      onKeyDown={asked ? undefined : (event) => onEscape(() => cancel(event))(event)}
    >
      {asked && error && (
        <div role="alert">
          <ErrorText error={error} texts={texts} />
        </div>
      )}
      <label for="key">{fill(texts.keyLabel, { host: chat.modelHost })}</label>
      <div class="actions">
        <input
          class="field"
          id="key"
          name="key"
          type="password"
          autocomplete="off"
          required
          ref={asked ? takeFocusIfIdle : takeFocus}
        />
        <button type="submit" class="primary">
          {texts.useKey}
        </button>
        {!asked && (
          <button type="button" class="plain" onClick={cancel}>
            {texts.cancel}
          </button>
        )}
      </div>
      <p class="note">{texts.keyNote}</p>
    </form>
  );
}

export function Key(props: Props) {
  const { chat, texts } = props;
  const editing = chat.wantsKey || chat.panel.editingKey;
  const forget = (event: Event) => {
    focusComposer(event);
    submitKey(chat, null);
  };
  return (
    <>
      {editing && <KeyForm {...props} />}
      {chat.hasVisitorKey && (
        <p part="api-key" class="caption">
          {fill(texts.keyInUse, { host: chat.modelHost })}
          <button
            type="button"
            hidden={editing}
            onClick={() => chat.setPanel({ editingKey: true })}
          >
            {texts.changeKey}
          </button>
          <button type="button" onClick={forget}>
            {texts.forgetKey}
          </button>
        </p>
      )}
    </>
  );
}
