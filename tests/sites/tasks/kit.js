// A scene draws a page into an element, and may return what takes it down again.

export const post = (data) => fetch("/received", { method: "POST", body: JSON.stringify(data) });

export function offer(scenes) {
  window.scenes = scenes;
}

export function postForm(event) {
  event.preventDefault();
  const data = new FormData(event.target, event.submitter ?? event.nativeEvent?.submitter);
  post(Object.fromEntries([...data.keys()].map((name) => [name, data.getAll(name).join("|")])));
}

export function form(root, fields) {
  root.innerHTML = `<form>${fields}<p><button class="btn btn-primary">Save</button></p></form>`;
  root.firstChild.onsubmit = postForm;
  return (selector) => root.querySelector(selector);
}

export const LANGUAGES = ["Go", "Python", "Rust", "TypeScript"];
export const REGIONS = { France: ["Alsace", "Brittany"], Japan: ["Kansai", "Kanto"] };
export const DEPOTS = Array.from({ length: 60 }, (_, at) => `Depot ${at + 1}`);
export const labelled = (names) => names.map((name) => ({ value: name, label: name }));
export const options = (names, chosen) =>
  names.map((name) => `<option ${name === chosen ? "selected" : ""}>${name}</option>`).join("");

/** As a server would answer. */
export const later = (value) => new Promise((resolve) => setTimeout(resolve, 150, value));
