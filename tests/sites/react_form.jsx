// A form whose every field is controlled, so React's state is the only thing that gets submitted.

import { useState } from "react";
import { createRoot } from "react-dom/client";

const CITIES = { France: ["Lyon", "Paris"], Japan: ["Kyoto", "Osaka"], Peru: ["Cusco", "Lima"] };
const EMPTY = { name: "", email: "", country: "", city: "", day: "", seats: "1", notes: "" };

function Booking() {
  const [form, setForm] = useState({ ...EMPTY, meal: "Standard", terms: false });
  const [reference, setReference] = useState(null);
  const set = (key, value) => setForm((old) => ({ ...old, [key]: value }));
  const bind = (key) => ({ value: form[key], onChange: (event) => set(key, event.target.value) });
  const options = (names) => ["", ...names].map((name) => <option key={name}>{name}</option>);
  const submit = async (event) => {
    event.preventDefault();
    const response = await fetch("/bookings", { method: "POST", body: JSON.stringify(form) });
    setReference(await response.text());
  };
  if (reference) return <p role="status">Booked. Your reference is {reference}.</p>;
  return (
    <form onSubmit={submit} style={{ display: "grid", gap: 8, maxWidth: 360 }}>
      <h1>Book a workshop</h1>
      <p>Places are held for two days. We send the invoice by email.</p>
      <label>
        Full name <input required {...bind("name")} />
      </label>
      <label>
        Email <input type="email" required {...bind("email")} />
      </label>
      <label>
        Country <select {...bind("country")}>{options(Object.keys(CITIES))}</select>
      </label>
      {form.country && (
        <label>
          City <select {...bind("city")}>{options(CITIES[form.country])}</select>
        </label>
      )}
      <label>
        Day <input type="date" {...bind("day")} />
      </label>
      <label>
        Seats <input type="number" {...bind("seats")} />
      </label>
      <fieldset>
        <legend>Meal</legend>
        {["Standard", "Vegetarian"].map((meal) => (
          <label key={meal}>
            <input type="radio" checked={form.meal === meal} onChange={() => set("meal", meal)} />
            {meal}
          </label>
        ))}
      </fieldset>
      <label>
        Notes <textarea {...bind("notes")} />
      </label>
      <label>
        <input type="checkbox" checked={form.terms} onChange={() => set("terms", !form.terms)} />I
        accept the terms
      </label>
      <button type="submit" disabled={!form.terms}>
        Book
      </button>
    </form>
  );
}

createRoot(document.querySelector("#app")).render(<Booking />);
