// Sandboxes: each is a worker inside a frame of its own, which has no origin and no network.
//
// The page loads this module to make the frames, and the agent's worker to talk to the sandboxes.
// The two get `MessagePort`s to each other, so no file passes through the page's thread.

export { openFrame } from "./page";
export { type Sandboxes, sandboxes } from "./sandboxes";
