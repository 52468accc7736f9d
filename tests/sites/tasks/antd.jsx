import { Button, DatePicker, Form, InputNumber, Radio, Select, Slider } from "antd";
import { DEPOTS, LANGUAGES, labelled, post } from "./kit.js";
import { offerComponents } from "./react-kit.jsx";

const form =
  (fields, initial = {}, sent = (values) => values) =>
  () => (
    <Form layout="vertical" style={{ width: 360 }} initialValues={initial} onFinish={(values) => post(sent(values))}>
      {Object.entries(fields).map(([label, field]) => (
        <Form.Item key={label} label={label} name={label.toLowerCase()}>
          {field}
        </Form.Item>
      ))}
      <Button htmlType="submit">Save</Button>
    </Form>
  );

offerComponents({
  select: form({ Language: <Select options={labelled(LANGUAGES)} /> }, { language: "Go" }),
  long: form({ Depot: <Select options={labelled(DEPOTS)} /> }),
  multiple: form(
    { Languages: <Select mode="multiple" options={labelled(LANGUAGES)} /> },
    { languages: ["Python"] },
  ),
  counted: form(
    { Languages: <Select mode="multiple" maxTagCount={1} options={labelled(LANGUAGES)} /> },
    { languages: ["Go", "Python"] },
  ),
  towns: form(
    { Town: <Select showSearch options={labelled(["Paris, Texas", "Paris"])} /> },
    { town: "Paris, Texas" },
  ),
  order: form(
    { Day: <DatePicker />, Seats: <InputNumber max={9} />, Meal: <Radio.Group options={["Fish", "Vegan"]} /> },
    {},
    (values) => ({ ...values, day: values.day?.format("YYYY-MM-DD") }),
  ),
  slider: form({ Volume: <Slider step={5} ariaLabelForHandle="Volume" /> }, { volume: 10 }),
});
