// Forms. The server checks them, and its refusal is shown as it is, with what was typed left in place.

import { h, nodes } from "./dom.js";
import { go, here, query, refresh } from "./navigation.js";
import { folded } from "./parts.js";

/** @typedef {import("./dom.js").Child} Child */
/** @typedef {Record<string, string>} Values */

/**
 * @param {string} label
 * @param {string} name
 * @param {import("./dom.js").Attributes} [attributes]
 */
export const field = (label, name, attributes = {}) =>
  h("label", {}, label, h("input", { name, autocomplete: "off", autocapitalize: "off", ...attributes }));

/**
 * @param {string} label
 * @param {string} name
 * @param {Iterable<string | [string, string]>} options Values, or values with their text.
 */
export function choice(label, name, options, chosen = "") {
  const pairs = [...options].map((option) => (typeof option === "string" ? [option, option] : option));
  const list = pairs.map(([value, text]) => h("option", { value, selected: value === chosen }, text));
  return h("label", {}, label, h("select", { name }, list));
}

export const clustersField = () =>
  field("Clusters", "clusters", { placeholder: "empty for all; or eu-1, eu-2; or env=prod" });

/** @param {HTMLFormElement} form */
const valuesOf = (form) =>
  Object.fromEntries([...new FormData(form)].map(([name, value]) => [name, String(value).trim()]));

/**
 * The first action is the main one. What an action returns is shown in the form's place; with nothing, the page is drawn again.
 * @param {Child[]} fields
 * @param {Record<string, (values: Values) => Promise<Child[] | void>>} actions
 */
export function form(fields, actions) {
  const problem = h("p", { role: "alert", class: "problem" });
  const buttons = Object.keys(actions).map((name, index) =>
    h("button", { value: name, class: index === 0 && fields.length > 0 && "main" }, name),
  );
  const element = h(
    "form",
    { class: fields.length === 0 && "bare" },
    ...fields,
    h("div", { class: "row" }, buttons),
    problem,
  );
  // Enter presses the first button, and must not approve what someone has just given a reason to reject.
  if (buttons.length > 1) element.prepend(h("input", { type: "submit", disabled: true, hidden: true }));
  element.addEventListener("submit", async (event) => {
    event.preventDefault();
    const action = actions[event.submitter?.getAttribute("value") ?? ""];
    if (!action || element.ariaBusy) return;
    [element.ariaBusy, problem.textContent] = ["true", ""];
    const address = location.href;
    try {
      const result = await action(valuesOf(element));
      if (result) {
        const shown = h("div", { role: "status", tabindex: -1 }, nodes(...result));
        element.replaceWith(shown);
        shown.focus();
      } else if (location.href === address) refresh();
    } catch (error) {
      problem.textContent = error instanceof Error ? error.message : String(error);
    }
    element.ariaBusy = null;
  });
  return element;
}

/**
 * A button that acts at once, or after a question.
 * @param {string} name
 * @param {() => Promise<unknown>} act
 * @param {string} [question]
 */
export const button = (name, act, question) =>
  form([], {
    async [name]() {
      if (!question || confirm(question)) await act();
    },
  });

/**
 * Filters, which live in the address.
 * @param {HTMLLabelElement[]} fields
 */
export function filters(...fields) {
  for (const control of fields.map((label) => /** @type {HTMLInputElement | HTMLSelectElement} */ (label.lastChild))) {
    control.value = query()[control.name] ?? control.value;
  }
  const element = h("form", { class: "filters", role: "search" }, fields, h("button", {}, "Filter"));
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    go(here({ ...valuesOf(element), cursor: null }));
  });
  if (fields.length <= 3 || !matchMedia("(width < 44rem)").matches) return element;
  const chosen = Object.values(valuesOf(element)).filter(Boolean);
  return folded(["Filters", ...chosen].join(" · "), element);
}
