// The panel, and the places of its areas.

import { keepInside, PRIVATE_KEYS } from "../../common/element";
import { Icon } from "../../common/icon";
import { NEW_CHAT } from "../../generated/constants";
import type { Props } from "../chat/chat";
import { focusComposer, onEscape } from "../chat/keyboard";
import { Composer } from "./composer";
import { Island } from "./island";
import { Messages } from "./messages";
import { Problems } from "./problems";
import { Status } from "./status";

interface PanelProps extends Props {
  title: string;
  loginUrl: string;
  suggestions: string[];
  hidden: boolean;
  onClose: (() => void) | undefined;
}

export function Panel({ title, loginUrl, suggestions, hidden, onClose, ...props }: PanelProps) {
  const { chat, texts } = props;
  const { listOpen, tryingLogin } = chat.panel;
  const setListOpen = (listOpen: boolean) => chat.setPanel({ listOpen });
  const { error } = chat.controller.getState();
  const doubt = chat.controller.login.doubt.value;
  const loggedOut =
    doubt !== "checking" && (tryingLogin || (doubt ?? error)?.code === "AUTH_REQUIRED");
  const acceptFiles = (event: DragEvent) => {
    const files = !loggedOut && event.dataTransfer?.types.includes("Files");
    if (files) event.preventDefault();
    return files;
  };
  const onDrop = (event: DragEvent) => {
    if (acceptFiles(event)) chat.attach([...(event.dataTransfer?.files ?? [])], texts);
  };
  const onChosen = (event: Event) => {
    setListOpen(false);
    focusComposer(event);
  };
  const startNew = (event: Event) => {
    // At once, because the visitor may type before Python has answered.
    chat.opening = false;
    chat.drafts.open(NEW_CHAT);
    chat.controller.intents.startNewConversation();
    onChosen(event);
  };
  const onKeyDown = (event: KeyboardEvent) => {
    keepInside(event);
    if (listOpen) onEscape(() => onChosen(event))(event);
    else if (onClose) onEscape(onClose)(event);
  };
  // The empty title keeps the element's own from showing as a tooltip over everything.
  return (
    <section
      part="panel"
      class={listOpen ? "list-open" : ""}
      role={onClose && "dialog"}
      aria-label={title}
      title=""
      hidden={hidden}
      {...PRIVATE_KEYS}
      onDragOver={acceptFiles}
      onDrop={onDrop}
      onKeyDown={onKeyDown}
    >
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
        <span part="title">
          <slot name="header">{title}</slot>
        </span>
        <button type="button" part="new-conversation-button" onClick={startNew}>
          <Icon name="add" />
          {texts.newConversation}
        </button>
        <Island name="InPage" {...props} />
        {onClose && (
          <button type="button" part="close-button" aria-label={texts.close} onClick={onClose}>
            <Icon name="close" />
          </button>
        )}
      </div>
      <div class={doubt || loggedOut ? "body veiled" : "body"}>
        <nav part="conversation-list" aria-label={texts.conversations} inert={loggedOut}>
          <Island name="Conversations" {...props} onChosen={onChosen} />
        </nav>
        <div class="chat" inert={loggedOut}>
          {chat.script && <p class="scripted">{texts.scripted}</p>}
          <Messages {...props} suggestions={suggestions} />
          <Status {...props} />
          <Problems {...props} />
          <Island name="AllowedTools" {...props} />
          <Composer {...props} disabled={loggedOut} />
          <slot name="footer" />
        </div>
        <Island name="Overlays" {...props} />
        <div part="auth-required" role="alert" hidden={!loggedOut}>
          <p>{texts.loginNeeded}</p>
          <button type="button" class="primary" onClick={() => location.assign(loginUrl)}>
            {texts.login}
          </button>
        </div>
        <Island name="Announcer" {...props} />
      </div>
    </section>
  );
}
