// Who did what.

import { get, withQuery } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { field, filters } from "../lib/forms.js";
import { listQuery, query } from "../lib/navigation.js";
import { below, folded, link, pager, table } from "../lib/parts.js";

const PAGES = new Map([
  ["incident", "incidents"],
  ["remediation", "remediations"],
  ["target", "remediations"],
  ["policy", "policies"],
  ["cluster", "clusters"],
  ["report", "reports"],
]);

export async function audit() {
  const { actor, action, cluster, subject, from, to } = query();
  const wanted = {
    actor,
    action,
    cluster,
    subject,
    since: from && `${from}T00:00:00Z`,
    until: to && `${to}T23:59:59.999999Z`,
  };
  const page = await get("audit", { ...wanted, ...listQuery() });
  const file = (/** @type {string} */ format, /** @type {string} */ text) =>
    h("a", { href: withQuery(`/api/v1/audit/export.${format}`, wanted) }, text);
  const body = [
    filters(
      field("Actor", "actor"),
      field("Action", "action", { placeholder: "remediation" }),
      field("Cluster", "cluster"),
      field("Subject's id", "subject"),
      field("From (UTC)", "from", { type: "date" }),
      field("To (UTC)", "to", { type: "date" }),
    ),
    h("p", { class: "row" }, file("csv", "Export as CSV"), file("jsonl", "Export as JSON Lines")),
    table(
      page.items,
      {
        Action({ action, subject }) {
          const area = PAGES.get(action.split(".")[0] ?? "");
          return area ? link(`${area}/${subject}`, action) : link("audit", action, { subject });
        },
        Actor: ({ actor, cluster }) => [actor, below(cluster)],
        When: ({ at }) =>
          h(
            "time",
            { datetime: at },
            new Date(at).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "medium" }),
          ),
        Detail: ({ detail }) => folded("Show", h("pre", {}, JSON.stringify(detail, null, 2))),
      },
      ["No entry matches. ", link("audit", "Show all")],
    ),
    pager(page.next),
  ];
  return { title: "Audit", body };
}
