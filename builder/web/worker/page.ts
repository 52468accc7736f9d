// The way to the page.

import type { WorkerNews } from "../common/startup";

export const post = (message: string | WorkerNews) => postMessage(message);
