import { StrictMode, useState } from "react";
import { createRoot } from "react-dom/client";
import { Assistant } from "./assistant.jsx";

function App() {
  const [people, setPeople] = useState("2");
  const [list, setList] = useState([]);
  return (
    <main>
      <section>
        <h1>Shopping list</h1>
        <label>
          People{" "}
          <input type="number" min="1" value={people} onChange={(e) => setPeople(e.target.value)} />
        </label>
        <ul aria-label="Shopping list">
          {list.map((item) => (
            <li key={item}>{item}</li>
          ))}
        </ul>
      </section>
      <Assistant
        title={`Cooking for ${people}`}
        suggestions={["Add what I need for pancakes"]}
        context={() => ({ people, list })}
        onAdd={(items) => setList((old) => [...new Set([...old, ...items])])}
      />
    </main>
  );
}

createRoot(document.getElementById("root")).render(
  <StrictMode>
    <App />
  </StrictMode>,
);
