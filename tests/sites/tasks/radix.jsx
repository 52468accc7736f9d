import { Checkbox, DropdownMenu, RadioGroup, Select, Slider } from "radix-ui";
import { LANGUAGES, post } from "./kit.js";
import { Form, offerComponents } from "./react-kit.jsx";

const PANEL = { background: "white", border: "1px solid", padding: 8, cursor: "default" };
const BOX = { display: "inline-block", width: 20, height: 20, border: "1px solid" };

offerComponents({
  select: () => (
    <Form>
      <label htmlFor="language">Language</label>
      <Select.Root name="language" defaultValue="Go">
        <Select.Trigger id="language">
          <Select.Value />
        </Select.Trigger>
        <Select.Portal>
          <Select.Content position="popper" style={PANEL}>
            <Select.Viewport>
              {LANGUAGES.map((name) => (
                <Select.Item key={name} value={name}>
                  <Select.ItemText>{name}</Select.ItemText>
                </Select.Item>
              ))}
            </Select.Viewport>
          </Select.Content>
        </Select.Portal>
      </Select.Root>
    </Form>
  ),
  choices: () => (
    <Form>
      <label>
        <Checkbox.Root name="gift" style={BOX} /> Gift
      </label>
      <RadioGroup.Root name="meal" aria-label="Meal" defaultValue="Fish">
        {["Fish", "Vegan"].map((name) => (
          <label key={name}>
            <RadioGroup.Item value={name} style={BOX} /> {name}
          </label>
        ))}
      </RadioGroup.Root>
    </Form>
  ),
  slider: () => (
    <Form>
      <Slider.Root name="volume" defaultValue={[10]} step={5} style={{ position: "relative", height: 20 }}>
        <Slider.Track />
        <Slider.Thumb aria-label="Volume" style={BOX} />
      </Slider.Root>
    </Form>
  ),
  menu: () => (
    <DropdownMenu.Root>
      <DropdownMenu.Trigger>Actions</DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content style={PANEL}>
          {["Copy", "Archive"].map((action) => (
            <DropdownMenu.Item key={action} onSelect={() => post({ action })}>
              {action}
            </DropdownMenu.Item>
          ))}
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  ),
});
