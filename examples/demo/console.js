const equipment = JSON.parse(document.getElementById("data").textContent);
const agent = document.querySelector("patchbridge-agent");

for (const { id, name, limit, temperatures } of equipment) {
  const row = document.getElementById("unit").content.firstElementChild.cloneNode(true);
  const now = temperatures.at(-1);
  const points = temperatures.map((value, hour) => `${hour * 10},${12 + limit - value}`);
  row.classList.toggle("alarm", now > limit);
  row.querySelector("b").textContent = id;
  row.querySelector("small").textContent = name;
  row.querySelector("polyline").setAttribute("points", points.join(" "));
  row.cells[2].textContent = `${now} °C`;
  row.cells[3].textContent = `${limit} °C`;
  row.querySelector(".state").textContent = now > limit ? "Alarm" : "Normal";
  document.getElementById("equipment").append(row);
}

// It changes the page and is not marked read-only, so the visitor is asked first.
const openWorkOrder = {
  name: "frontend.open_work_order",
  title: "Open a work order",
  description: "Open a work order for one unit, and show it on the page.",
  inputSchema: {
    type: "object",
    properties: {
      equipmentId: { type: "string", enum: equipment.map(({ id }) => id) },
      task: { type: "string", description: "What the technician should do." },
    },
    required: ["equipmentId", "task"],
  },
  execute({ equipmentId, task }) {
    const orders = document.getElementById("orders");
    const number = `WO-${101 + orders.children.length}`;
    orders.appendChild(document.createElement("li")).textContent =
      `${number} · ${equipmentId} · ${task}`;
    return `Opened ${number} for ${equipmentId}.`;
  },
};

// Connecting another model makes a new controller, and this event comes again.
let webMcp;
agent.addEventListener("patchbridge-agent-ready", ({ detail }) => {
  detail.toolRegistry.register(openWorkOrder);
  document.querySelector("patchbridge-agent-tool-inspector").toolSource =
    detail.toolInspectionSource;
  document.querySelector("patchbridge-agent-call-trace").traceSource = detail.callTraceSource;
  if (!document.modelContext) return;
  webMcp = Promise.resolve(webMcp).then((previous) => {
    previous?.stop();
    return PatchBridgeAgentWebMcp.connectDocumentWebMcp(detail.toolRegistry, document, {
      publish: () => true,
      onRefreshError: console.error,
    });
  });
});

document.getElementById("mode").addEventListener("change", ({ target }) => {
  agent.setAttribute("mode", target.value);
  agent.open = target.value !== "inline";
});

// The form takes no key: if the model wants one, the widget asks for it.
const form = document.getElementById("connect");

function useModel(choice) {
  sessionStorage.setItem("demo-model", JSON.stringify(choice));
  form.querySelector("[type=reset]").hidden = !choice;
  if (!choice) return agent.removeAttribute("model-url");
  form.elements.url.value = choice.url;
  form.elements.model.value = choice.model;
  agent.setAttribute("model", choice.model);
  agent.setAttribute("model-url", choice.url);
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  useModel(Object.fromEntries(new FormData(form)));
});
form.addEventListener("reset", () => useModel(null));
useModel(JSON.parse(sessionStorage.getItem("demo-model")));
