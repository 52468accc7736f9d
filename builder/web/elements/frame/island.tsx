// The frame uses class components, which keeps Preact's hooks out of the entry script.

import { Component, createRef } from "preact";
import type { IslandName, Props } from "../chat/chat";

/** A place that the content bundle draws in, with its own copy of Preact. */
export class Island extends Component<Props & { name: IslandName }> {
  readonly #place = createRef<HTMLDivElement>();

  override componentDidMount(): void {
    this.componentDidUpdate();
  }

  override componentDidUpdate(): void {
    const { name, ...props } = this.props;
    props.chat.content?.draw(this.#place.current as Element, name, props);
  }

  override componentWillUnmount(): void {
    this.props.chat.content?.erase(this.#place.current as Element);
  }

  render() {
    return <div class="island" ref={this.#place} />;
  }
}
