// The tools that no longer ask for approval.

import { Icon } from "../../common/icon";
import { fill } from "../../common/language";
import type { Props } from "../chat/chat";
import { focusComposer } from "../chat/keyboard";
import { useTitles } from "./titles";

export function AllowedTools({ chat, texts }: Props) {
  const { allowedTools } = chat.controller.getState();
  const titles = useTitles({ chat, texts });
  const revoke = (name: string) => (event: Event) => {
    focusComposer(event);
    chat.controller.intents.revokeTool(name);
  };
  return (
    <p part="allowed-tools" class="caption" hidden={!allowedTools.length}>
      {texts.allowed}
      {allowedTools.map((name) => (
        <button
          key={name}
          type="button"
          aria-label={fill(texts.revoke, { tool: titles.of(name) })}
          onClick={revoke(name)}
        >
          {titles.of(name)}
          <Icon name="close" />
        </button>
      ))}
    </p>
  );
}
