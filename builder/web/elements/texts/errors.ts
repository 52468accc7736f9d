// For each error code: what has happened, and what the visitor can do.

export const ERRORS = {
  AGENT_EXECUTION_FAILED:
    "The assistant could not finish this answer. Try again, or ask in other words.",
  AGENT_EXECUTION_TIMEOUT: "This answer took too long, and was stopped. You can let it go on.",
  AGENT_MAX_MODEL_CALLS:
    "This answer needs more steps than are allowed at once. You can let it go on.",
  AGENT_MAX_TOOL_CALLS:
    "This answer needs more tool calls than are allowed at once. You can let it go on.",
  API_KEY_REQUIRED: "The model needs a valid API key.",
  CONTEXT_WINDOW_EXCEEDED:
    "This is more than the model can read at once. Shorten your message, or start a new chat.",
  CONVERSATION_CONFLICT:
    "This conversation was changed somewhere else. Try again to keep both versions.",
  CONVERSATION_FAILED: "The conversation could not be loaded or saved. Try again in a moment.",
  CONVERSATION_NOT_FOUND: "This conversation no longer exists. You can go on in a new one.",
  DEVICE_MODEL_UNAVAILABLE: "The model on this device is not ready. Try again.",
  IMAGES_REFUSED:
    "The model cannot read an image in this conversation. Remove the images to go on.",
  INVALID_ARGUMENT: "The request was not accepted. The details say why.",
  INVALID_STATE:
    "The assistant got something that it did not expect. Try again, or reload the page.",
  LOCAL_NETWORK_BLOCKED:
    "The model runs on your device or network. Allow this site to reach it, in the site's settings beside the address bar.",
  MCP_FAILED: "A tool's server failed. Ask again later.",
  MODEL_DECLINED:
    "The answer was stopped under the content policy of the model's provider. Ask in other words.",
  MODEL_FAILED: "The model could not answer. Try again in a moment.",
  MODEL_FORBIDDEN: "You are not allowed to use this model. Pick another, or tell the site's owner.",
  MODEL_INTERRUPTED: "The answer was cut short before the model had finished. Try again.",
  MODEL_OUTPUT_LIMIT_EXCEEDED: "The answer grew too long, and was stopped. Ask for less at a time.",
  MODEL_PROTOCOL_ERROR: "The model's reply could not be read. Try again.",
  MODEL_SILENT: "The model has stopped responding. Try again in a moment.",
  NETWORK_ERROR: "The connection failed. Check that you are online, then try again.",
  ORIGIN_FORBIDDEN: "The assistant is not available on this site. Tell the site's owner.",
  QUOTA_EXCEEDED: "The usage limit has been reached. Come back later.",
  RATE_LIMITED: "Too many requests. Wait a moment, then try again.",
  REQUEST_TOO_LARGE: "This conversation is too large to send. Go on in a new one.",
  SERVER_FAILED: "The server failed. Try again in a moment.",
  STORAGE_FAILED: "This browser could not store the conversation. Free some space, then try again.",
  TOOL_FAILED: "A tool failed. Ask again later.",
  TOOL_FORBIDDEN: "You are not allowed to use this tool. The site's owner can give you access.",
  TOOL_OUTCOME_UNKNOWN: "An action may or may not have happened. Check before you repeat it.",
  TOOL_RESULT_LIMIT_EXCEEDED: "A tool ran, but its result is too large. Ask for a part of it.",
  UNSUPPORTED_SERVER: "This server is of a version that is not supported. Tell the site's owner.",
  USER_CHANGED: "Someone else has logged in. Reload the page.",
  WORKER_STOPPED:
    "The assistant stopped unexpectedly. What was saved is still here, and you can ask again.",
};
