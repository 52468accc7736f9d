// The way to the page.

import type { WorkerNews } from "../shared/startup";

export const post = (message: string | WorkerNews) => postMessage(message);
