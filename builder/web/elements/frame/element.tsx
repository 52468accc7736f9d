// <patchbridge-agent>: its attributes, properties and events, and the controller's lifetime.

import { checkChoice } from "../../api/options";
import { PageToolProvider } from "../../api/page-tools";
import type * as Api from "../../api/types";
import { ShellElement, styleSheet } from "../../common/element";
import { Chat } from "../chat/chat";
import { watchSelection, withPage } from "../chat/page-context";
import { frameVariables } from "../chat/theme";
import { ENGLISH, type Texts } from "../texts/frame";
import { CONTROLLER_ATTRIBUTES, modelOrigin, optionsFor } from "./attributes";
import bare from "./bare.css";
import controls from "./controls.css";
import { Frame } from "./frame";
import layout from "./layout.css";
import modes from "./modes.css";
import { chooseLayer, floats, watchForModals } from "./top-layer";

const sheet = styleSheet(frameVariables(), layout, controls, modes, bare);

if (HAS_SEARCH) watchSelection();
watchForModals();

const VIEW_ATTRIBUTES = ["title", "login-url", "mode", "open", "push-page", "suggestions"];
const MODES = ["inline", "popup", "sidebar"];

/**
 * @attribute endpoint - The root of an /ai server.
 * @attribute model-url - The base URL of a model API, which the browser calls.
 * @attribute model - The model's name there. Without `model-url`, it replaces the name in
 *   `[model]`.
 * @attribute model-api - `openai`, `openai-responses` or `anthropic`, as `api` in `[model]`.
 *   Without `model-url`, it replaces that setting.
 * @attribute instructions - The system prompt. By default, the project's.
 * @attribute history - `local` keeps conversations in the browser.
 * @attribute storage-key - Scopes all that is kept in the browser; by default, the bundle's path.
 *   Give each widget on a page its own. Without the gateway, give each user their own too.
 * @attribute page-tools - Lets the agent read and operate the page.
 * @attribute call-trace - `off` (the default), `memory`, or `persistent` (in `localStorage`).
 * @attribute title - The heading. By default, "AI assistant".
 * @attribute login-url - Where the log-in button leads after `AUTH_REQUIRED`. By default, `/login`.
 * @attribute mode - `inline` (the default), `popup` or `sidebar`.
 * @attribute open - Whether a popup or a sidebar is open.
 * @attribute suggestions - Prompts for the empty screen, one on each line.
 * @attribute theme - `none` drops the default look.
 * @property suggestions - The attribute, as an array.
 * @property httpTransport - Sends each request. A change rebuilds.
 * @property runtimeOptions - Limits, hooks and interceptors. A change rebuilds.
 * @property apiKey - A key for the model that is named when it is set.
 * @property controller - Read-only. Null while the element is not in a document.
 * @property toolRegistry - Read-only, and null whenever `controller` is.
 * @property registerTool - `registerTool(tool)` adds a JavaScript tool.
 * @event patchbridge-agent-ready - Fires synchronously on connection and on each rebuild. `detail`
 *   has `toolRegistry`, `toolInspectionSource` and `callTraceSource`.
 * @event patchbridge-agent-tool-result - `detail` has `toolCallId`, `toolName`, `content` and
 *   `isError`.
 * @event patchbridge-agent-feedback - `detail` has `rating` (`up`, `down`, or null if it is taken
 *   back), `comment`, `question`, `answer`, `messageId` and `conversationId`.
 * @event patchbridge-agent-toggle - `detail` has `open`.
 * @event patchbridge-agent-turn-end - Fires after the turn's last save. `detail` has
 *   `conversationId`, `outcome` and `error`.
 * @csspart summary
 * @csspart reminder
 * @cssproperty --patchbridge-agent-color-chart-N - The colour of a chart's series, for N from 1 to
 *   12.
 * @cssproperty --patchbridge-agent-color-primary - The accent, from which the colours without a
 *   default follow.
 * @cssproperty --patchbridge-agent-z-index - If you set it, a popup or a sidebar is stacked by it,
 *   and not in the top layer.
 * @attribute push-page - An open sidebar moves the page aside instead of covering it.
 * @slot header - Replaces the heading, beside the buttons.
 * @slot welcome - Replaces the greeting of an empty chat, above the suggestions.
 * @slot footer - Goes under the composer.
 * @cssproperty --patchbridge-agent-pushed-width - With `push-page`, the sidebar's width, for your
 *   page's fixed elements to read.
 */
export class PatchBridgeAgentElement extends ShellElement {
  static readonly observedAttributes = [...CONTROLLER_ATTRIBUTES, ...VIEW_ATTRIBUTES];

  #context: (() => unknown) | undefined;
  #ownTexts: Partial<Texts> | undefined;
  #renderers: Api.ToolRenderers | undefined;
  #textLayers: unknown[] = [];
  #mergedTexts!: Texts;
  #chat: Chat | undefined;
  #transport: Api.HttpTransport | undefined;
  #runtime: Api.RuntimeOptions | undefined;
  #key: { value: string; origin: string | undefined } | undefined;

  constructor() {
    super(sheet);
    this.upgrade("httpTransport", "runtimeOptions", "apiKey", "context");
    this.upgrade("open", "suggestions", "texts", "renderers");
  }

  /** Whether a popup or a sidebar is open. */
  get open(): boolean {
    return this.hasAttribute("open");
  }

  set open(open: boolean) {
    this.toggleAttribute("open", Boolean(open));
  }

  get suggestions(): string[] {
    const lines = this.getAttribute("suggestions")?.split("\n") ?? [];
    return [...new Set(lines.map((line) => line.trim()))].filter(Boolean);
  }

  set suggestions(prompts: readonly string[] | string | undefined) {
    this.setAttribute("suggestions", [prompts ?? []].flat().join("\n"));
  }

  get texts() {
    return this.#ownTexts;
  }

  /** Replaces any of the widget's texts. */
  set texts(texts: Partial<Texts> | undefined) {
    this.#ownTexts = texts;
    this.redraw();
  }

  get renderers() {
    return this.#renderers;
  }

  /** By a tool's name, a function that draws its result with the page's own element. */
  set renderers(renderers: Api.ToolRenderers | undefined) {
    this.#renderers = renderers;
    this.redraw();
  }

  // An accessor, because frameworks bind a name that the element lacks as an attribute.
  get context() {
    return this.#context;
  }

  /** Called for each turn; the model gets the result with the question. */
  set context(describe: (() => unknown) | undefined) {
    this.#context = describe;
  }

  get httpTransport() {
    return this.#transport;
  }

  set httpTransport(transport: Api.HttpTransport | undefined) {
    if (transport === this.#transport) return;
    this.#transport = transport;
    this.restart();
  }

  get runtimeOptions() {
    return this.#runtime;
  }

  set runtimeOptions(options: Api.RuntimeOptions | undefined) {
    if (options === this.#runtime) return;
    this.#runtime = options;
    this.restart();
  }

  get apiKey() {
    return this.#key?.value;
  }

  /** It is for the model that is named now or, if there is none yet, for the first one named. */
  set apiKey(value: string | undefined) {
    this.#key = value ? { value, origin: modelOrigin(this) } : undefined;
    this.#chat?.useHostKey(this.#keyForModel());
  }

  get controller(): Api.PatchBridgeAgentController | null {
    return (this.isConnected && this.#chat?.controller.forHost) || null;
  }

  get toolRegistry(): Api.ToolRegistry | null {
    return this.controller?.getToolRegistry() ?? null;
  }

  registerTool(tool: Api.BrowserTool): Api.ToolRegistration {
    if (!this.controller) throw new Error("<patchbridge-agent> is not running; connect it first.");
    return this.controller.registerTool(tool);
  }

  override connectedCallback(): void {
    chooseLayer(this);
    super.connectedCallback();
  }

  attributeChangedCallback(name: string, before: string | null, after: string | null): void {
    if (before === after) return;
    if (name === "mode") checkChoice(name, after ?? undefined, MODES);
    if (name === "open" && this.#chat) {
      this.#chat.item("open").set(this.open ? "open" : null);
      this.#dispatch("toggle", { open: this.open });
    }
    chooseLayer(this);
    this.#wakeIfShown();
    if (CONTROLLER_ATTRIBUTES.includes(name)) this.restart();
    else this.redraw();
  }

  protected override start(): void {
    const chat = new Chat(this, () => this.redraw(), {
      ...optionsFor(this),
      transport: this.#transport ?? undefined,
      runtime: this.#runtime ?? undefined,
      context: () => (HAS_SEARCH ? withPage(this.context?.()) : this.context?.()),
      onEvent: (event) => this.#dispatch(event.type, event),
    });
    if (floats(this) && chat.item("open").get()) this.open = true;
    if (this.open) chat.item("open").set("open");
    this.#chat = chat;
    if (this.hasAttribute("page-tools")) {
      chat.controller.getToolRegistry().addProvider(new PageToolProvider());
    }
    chat.useHostKey(this.#keyForModel());
    chat.start();
    chat.controller.forHost.subscribe(({ error }) => {
      if (error?.code === "USER_CHANGED") queueMicrotask(() => this.#changeUser(chat));
    });
    this.#wakeIfShown();
    this.#dispatch("ready", {
      toolRegistry: chat.controller.getToolRegistry(),
      toolInspectionSource: chat.controller.getToolInspectionSource(),
      callTraceSource: chat.controller.getCallTraceSource(),
    });
  }

  protected override stop(): void {
    this.#chat?.stop();
    this.#chat = undefined;
  }

  protected override view() {
    const chat = this.#chat;
    if (!chat) return null;
    return (
      <Frame key={chat} element={this} chat={chat} floats={floats(this)} texts={this.#allTexts()} />
    );
  }

  /** The same object until a text changes, because the messages are drawn again for another. */
  #allTexts(): Texts {
    const chat = this.#chat;
    const layers = [ENGLISH, chat?.content?.texts, chat?.translation(), this.#ownTexts];
    if (layers.some((layer, at) => layer !== this.#textLayers[at])) {
      this.#mergedTexts = Object.assign({}, ...layers);
      this.#textLayers = layers;
    }
    return this.#mergedTexts;
  }

  /** A controller serves one user, so the next gets a new one, with nothing that the last typed. */
  #changeUser(chat: Chat): void {
    if (chat !== this.#chat) return;
    const hint = this.#allTexts().userChanged;
    chat.forgetDrafts();
    this.restart();
    this.#chat?.drafts.edit({ hint });
  }

  #wakeIfShown(): void {
    const chat = this.#chat;
    const hasTurn = chat?.controller.arriving || chat?.item("turn").get();
    if (this.open || !floats(this) || hasTurn) chat?.wake();
  }

  #keyForModel(): string | undefined {
    if (!this.#key) return undefined;
    const origin = modelOrigin(this);
    this.#key.origin ??= origin;
    return this.#key.origin === origin ? this.#key.value : undefined;
  }

  #dispatch(name: string, detail: object): void {
    const init = { bubbles: true, composed: true, detail: Object.freeze(detail) };
    this.dispatchEvent(new CustomEvent(`patchbridge-agent-${name}`, init));
  }
}
