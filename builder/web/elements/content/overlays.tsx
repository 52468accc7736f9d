// What covers the panel's body during a drag of files, or a check of the login.

import type { Props } from "../chat/chat";

export const Overlays = ({ chat, texts }: Props) => (
  <>
    <p class="dropping" hidden={!chat.panel.dropping}>
      {chat.accept ? texts.dropFilesHere : texts.dropImagesHere}
    </p>
    <p class="checking" role="status" hidden={chat.controller.login.doubt.value !== "checking"}>
      {texts.checkingUser}
    </p>
  </>
);
