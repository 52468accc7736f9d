// The widget's frame, and the places of its areas.

import { useState } from "preact/hooks";
import { Icon } from "../shared/icon";
import type { Chat } from "./chat";
import { Composer } from "./composer";
import { Conversations } from "./conversations";
import { Messages } from "./messages";
import { Problems } from "./problems";
import { Status } from "./status";
import type { Texts } from "./texts";

export interface Props {
  chat: Chat;
  texts: Texts;
}

export function Panel({ title, loginUrl, ...props }: Props & { title: string; loginUrl: string }) {
  const { chat, texts } = props;
  const [listOpen, setListOpen] = useState(false);
  const loggedOut = chat.controller.getState().error?.code === "AUTH_REQUIRED";
  const startNew = () => {
    chat.controller.startNewConversation();
    setListOpen(false);
  };
  // The empty title keeps the element's own from showing as a tooltip over everything.
  return (
    <section part="panel" class={listOpen ? "list-open" : ""} aria-label={title} title="">
      <div part="header">
        <button
          type="button"
          class="list-toggle"
          aria-label={texts.conversations}
          aria-expanded={listOpen}
          onClick={() => setListOpen(!listOpen)}
        >
          <Icon name="history" />
        </button>
        <span part="title">{title}</span>
        <button type="button" part="new-conversation-button" onClick={startNew}>
          <Icon name="add" />
          {texts.newConversation}
        </button>
      </div>
      <div class="body">
        <Conversations {...props} onOpened={() => setListOpen(false)} />
        <div class="chat">
          {chat.script && <p class="scripted">{texts.scripted}</p>}
          <Messages {...props} />
          <Status {...props} />
          <Problems {...props} />
          <Composer {...props} disabled={loggedOut} />
        </div>
        <div part="auth-required" role="alert" hidden={!loggedOut}>
          <p>{texts.loginNeeded}</p>
          <button type="button" class="primary" onClick={() => location.assign(loginUrl)}>
            {texts.login}
          </button>
        </div>
      </div>
    </section>
  );
}
