// What our pages are filled with before they are timed.

export const SCOPE = "bench";

const settled = (request, event) =>
  new Promise((resolve, reject) => {
    request[event] = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

function entryOf({ id, role, blocks }, at, messages) {
  const common = { id, parent: messages[at - 1]?.id ?? null, at, version: 0, blocks };
  if (role === "user") return { type: "question", ...common };
  const usage = { inputTokens: 100, outputTokens: 10, totalTokens: 110 };
  return { type: "answer", ...common, ending: "end-turn", messageId: id, model: "m", usage };
}

/** In a format of `conversation/stores/local.py`, since no API imports a conversation. */
export async function store(name, messages, copies, version) {
  const database = await settled(indexedDB.open("pywidget"), "onsuccess");
  const transaction = database.transaction("records", "readwrite");
  const put = (key, value) =>
    transaction.objectStore("records").put(JSON.stringify(value), [SCOPE, ...key]);
  const now = new Date().toISOString();
  const head = { revision: 1, status: "ACTIVE", createdAt: now, updatedAt: now };
  for (let copy = 0; copy < copies; copy++) {
    const id = `${name}-${copy}`;
    const conversation = { ...head, conversationId: id, title: id };
    if (version === 1) {
      put(["head", id], conversation);
      put(["body", id, "state"], null);
      for (const [position, message] of messages.entries()) put(["body", id, position], message);
    } else {
      put(["v2", "head", id], { conversation, tip: messages.at(-1).id });
      for (const entry of messages.map(entryOf)) put(["v2", "entry", id, entry.id], entry);
    }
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

export const waiter = {
  name: "wait",
  description: "Takes its time.",
  inputSchema: { type: "object", properties: { ms: { type: "integer" } }, required: ["ms"] },
  annotations: { readOnlyHint: true },
  execute: ({ ms }) => new Promise((resolve) => setTimeout(resolve, ms, "ok")),
};

export const isSummary = ({ id }) => id.startsWith("memory-");
