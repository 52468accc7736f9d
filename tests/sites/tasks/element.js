import ElementPlus from "element-plus";
import { createApp, reactive } from "vue/dist/vue.esm-bundler.js";
import { DEPOTS, LANGUAGES, offer, post } from "./kit.js";

const form = (fields, initial) => (root) => {
  const values = reactive({ ...initial });
  const app = createApp({
    setup: () => ({ values, post, DEPOTS, LANGUAGES }),
    template: `<el-form label-position="top" style="width: 360px">${fields}
      <el-button @click="post(values)">Save</el-button></el-form>`,
  });
  app.use(ElementPlus).mount(root);
  return () => app.unmount();
};
const select = (label, names, more = "") => `<el-form-item label="${label}">
  <el-select v-model="values.${label.toLowerCase()}" ${more}>
  <el-option v-for="name in ${names}" :value="name" :label="name"/></el-select></el-form-item>`;

offer({
  select: form(select("Language", "LANGUAGES"), { language: "Go" }),
  multiple: form(select("Languages", "LANGUAGES", "multiple"), { languages: ["Python"] }),
  counted: form(select("Languages", "LANGUAGES", "multiple collapse-tags"), {
    languages: ["Go", "Python"],
  }),
  search: form(select("Depot", "DEPOTS", "filterable")),
  order: form(`
    <el-form-item label="Day"><el-date-picker v-model="values.day" value-format="YYYY-MM-DD"/>
    </el-form-item>
    <el-form-item label="Seats"><el-input-number v-model="values.seats"/></el-form-item>
    <el-form-item label="Gift"><el-switch v-model="values.gift"/></el-form-item>`),
});
