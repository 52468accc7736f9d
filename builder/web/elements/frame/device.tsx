// The place of the offer of a model on the device. Only a build with `[model] gguf` has this.

import { Component, createRef } from "preact";
import { lazily } from "../../api/bundles";
import { agentWorker } from "../../api/workers";
import { BUILD } from "../../generated/build";
import type { Chat, Props } from "../chat/chat";

type Offer = typeof import("../../device/offer");

const load = /* @__PURE__ */ lazily<Offer>("offer");
let offer: Offer | undefined;

const usesDevice = ({ modelHost }: Chat) =>
  BUILD.modelRules.some(({ url }) => url === `device://${modelHost}`);

/** The error of a question that waits for the model, once the offer can be shown in its place. */
export function waitingForDevice(chat: Chat) {
  const { error } = chat.controller.getState();
  return offer && error?.code === "DEVICE_MODEL_UNAVAILABLE" ? error : null;
}

export class DeviceOffer extends Component<Props> {
  readonly #place = createRef<HTMLDivElement>();
  #triedAt: unknown;

  override componentDidMount(): void {
    this.componentDidUpdate();
  }

  override componentDidUpdate(): void {
    const { chat } = this.props;
    if (!usesDevice(chat) || chat.starting) return;
    const { status } = chat.controller.getState();
    if (offer) {
      offer.draw(this.#place.current as Element, {
        ...this.props,
        bridge: () => agentWorker().bridge,
        waiting: waitingForDevice(chat),
        hasSearch: HAS_SEARCH,
      });
    } else if (this.#triedAt !== status) {
      // Until it has loaded, a question gets the plain error, whose button leads here again.
      this.#triedAt = status;
      const show = (loaded: Offer) => {
        offer = loaded;
        chat.setPanel({});
      };
      load().then(show, () => {});
    }
  }

  override componentWillUnmount(): void {
    offer?.erase(this.#place.current as Element);
  }

  render() {
    return <div class="island" ref={this.#place} />;
  }
}
