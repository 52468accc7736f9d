// What the build turns JSX into calls of.

export { Fragment, h } from "preact";
