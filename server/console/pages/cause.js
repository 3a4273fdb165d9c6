// One cause in all the clusters that have it, with one request for them all.

import { get, refusedFilter } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { filters, unlessRefused } from "../lib/filters.js";
import { field } from "../lib/forms.js";
import { listQuery, query } from "../lib/navigation.js";
import { allClear, link, pager, section, soft, table, warning } from "../lib/parts.js";
import { remedyCards, underWay } from "../lib/remedies.js";
import { causeName, count, objectName, when } from "../lib/words.js";
import { INCIDENT_COLUMNS } from "./incidents.js";

/** As many as one request can name. */
const MOST_INCIDENTS = 1000;

const boxes = () => [.../** @type {NodeListOf<HTMLInputElement>} */ (document.querySelectorAll("[name=incident]"))];
/** The incidents that were there when the page was opened. One that comes later is not chosen until someone does so. */
let first = { visit: "", ids: new Set([""]) };
const chosen = () => boxes().flatMap((box) => (box.checked ? [box.value] : []));

/** @param {boolean} checked */
const chooseAll = (checked) =>
  h(
    "button",
    { type: "button", onclick: () => boxes().forEach((box) => (box.checked = checked)) },
    checked ? "Choose all" : "Choose none",
  );

/** @param {import("../lib/parts.js").Visit} visit */
export async function cause(visit) {
  const { id: cause, may } = visit;
  const { culprit } = query();
  // A request takes whole incidents, so no filter here may pick some of an incident's objects.
  const wanted = {
    ...listQuery("cluster", "label", "min_severity", "silenced"),
    cause,
    state: "open",
    limit: MOST_INCIDENTS,
  };
  const page = await get("incidents", { ...wanted, culprit: culprit === "none" ? null : culprit }).catch(refusedFilter);
  const items = page.items.filter((one) => culprit !== "none" || !one.culprit);
  const ids = new Set(items.map(({ id }) => id));
  if (first.visit !== location.href + history.state?.visit)
    first = { visit: location.href + history.state?.visit, ids };
  const [ofFirst, recent, plans] = await Promise.all([
    items[0] && get("findings", { incident_id: items[0].id, state: "open", limit: 10 }),
    items[0] && get("findings", { cause, state: "open", limit: 100 }),
    Promise.all(["pending", "approved", "running"].map((state) => get("remediations", { state, limit: 20 }))),
  ]);
  const findings = [...(ofFirst?.items ?? []), ...(recent?.items ?? [])].filter((one) => ids.has(one.incident_id));
  const [example] = findings;
  const objects = items.reduce((sum, one) => sum + one.open_findings, 0);
  const clusters = new Set(items.map((one) => one.cluster)).size;
  const cards = remedyCards(findings, visit, { isSeveral: true, incidents: chosen });
  const isChoosing = cards.length > 0 && may("operator");
  const box = (/** @type {Api["Incident"]} */ { id, cluster }) =>
    h(
      "label",
      { class: "row" },
      h("input", { type: "checkbox", name: "incident", value: id, checked: first.ids.has(id) }),
      cluster,
    );
  const { Cause, Cluster, ...columns } = INCIDENT_COLUMNS;
  const body = [
    example && [
      h(
        "p",
        { class: "lead" },
        `${count(objects, "object is", "objects are")} stuck in ${count(clusters, "cluster")}. The first was found `,
        when(items.map((one) => one.opened_at).sort()[0]),
        ".",
      ),
      page.next && warning(`These are the newest ${count(MOST_INCIDENTS, "incident")}. The next page has more.`),
      section(
        "Why",
        h("p", {}, example.advice?.summary),
        h(
          "p",
          {},
          soft(
            "That is of ",
            link(`incidents/${example.incident_id}`, objectName(example.object)),
            ` in ${example.cluster}. Each incident has its own evidence and commands.`,
          ),
        ),
      ),
      section(
        "What to do now",
        underWay(plans.flatMap((some) => some.items).filter((plan) => plan.incident_ids.some((id) => ids.has(id)))),
        h("p", {}, soft(`For that one, in ${example.cluster}: `), example.advice?.fix),
        example.advice?.avoid && warning(example.advice.avoid),
        cards,
        isChoosing && h("p", {}, soft("A request makes one plan for the incidents that are chosen below.")),
      ),
    ],
    section(
      "Incidents",
      filters(page, field("Cluster", "cluster"), field("Labels", "label", { placeholder: "env=prod" })),
      isChoosing && h("p", { class: "row" }, chooseAll(true), chooseAll(false)),
      table(
        items,
        { Cluster: (one) => (isChoosing ? box(one) : Cluster?.(one)), Incident: (one) => Cause?.(one), ...columns },
        unlessRefused(page, [
          !page.warnings && allClear("None is open. "),
          link("incidents", "Show past ones", { cause, state: "all" }),
        ]),
      ),
      pager(page.next),
    ),
  ];
  return { title: causeName(cause), body };
}
