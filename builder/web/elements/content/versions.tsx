// The arrows that move between the versions of a question or an answer.

import type { MessageVersions } from "../../api/types";
import { Glyph } from "../../common/icon";
import { fill } from "../../common/language";
import type { Props } from "../chat/chat";
import { PATHS } from "./buttons";

export function Versions({ chat, texts, versions }: Props & { versions: MessageVersions }) {
  const { messageId, of, index, count } = versions;
  const arrow = (icon: "previous" | "next", to: number) => {
    const move = async (event: Event) => {
      const button = event.currentTarget as HTMLElement;
      const messages = button.closest<HTMLElement>('[part="messages"]');
      const all = () => [...(messages?.querySelectorAll<HTMLElement>(`.${icon}`) ?? [])];
      const place = all().indexOf(button);
      if (to < 0 || to === count) return;
      await chat.attempt(chat.controller.intents.selectVersion(messageId, to, of));
      // Another version of an answer may end in another message, with arrows of its own.
      setTimeout(() => button.isConnected || (all()[place] ?? messages)?.focus());
    };
    const label = texts[`${icon}Version`];
    // Not `disabled`, which would drop the keyboard's focus at the last version.
    return (
      <button
        type="button"
        class={`icon ${icon}`}
        title={label}
        aria-label={label}
        aria-disabled={to < 0 || to === count}
        onClick={move}
      >
        <Glyph path={PATHS[icon]} />
      </button>
    );
  };
  const numbers = { index: `${index + 1}`, count: `${count}` };
  return (
    <fieldset part="versions" aria-label={fill(texts.versionOf, numbers)}>
      {arrow("previous", index - 1)}
      <bdi dir="ltr">{`${numbers.index}/${count}`}</bdi>
      {arrow("next", index + 1)}
    </fieldset>
  );
}
