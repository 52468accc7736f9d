// What our pages are filled with before they are timed.

export const SCOPE = "bench";

const settled = (request, event) =>
  new Promise((resolve, reject) => {
    request[event] = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

/** In the format of `local_conversations.py`, since no API imports a conversation. */
export async function store(name, messages, copies) {
  const database = await settled(indexedDB.open("pywidget"), "onsuccess");
  const transaction = database.transaction("records", "readwrite");
  const put = (key, value) =>
    transaction.objectStore("records").put(JSON.stringify(value), [SCOPE, ...key]);
  const now = new Date().toISOString();
  const head = { revision: 1, status: "ACTIVE", createdAt: now, updatedAt: now };
  for (let copy = 0; copy < copies; copy++) {
    const id = `${name}-${copy}`;
    put(["head", id], { ...head, conversationId: id, title: id });
    put(["body", id, "state"], null);
    for (const [position, message] of messages.entries()) put(["body", id, position], message);
  }
  await settled(transaction, "oncomplete");
  database.close();
}

export const doubler = (name) => ({
  name,
  description: "Twice a number.",
  inputSchema: {
    type: "object",
    properties: { number: { type: "integer" } },
    required: ["number"],
  },
  annotations: { readOnlyHint: true },
  execute: ({ number }) => 2 * number,
});

export const isSummary = ({ id }) => id.startsWith("memory-");
