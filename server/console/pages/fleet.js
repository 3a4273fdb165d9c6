// What needs attention now, and how the versions compare.

import { get, refusedFilter } from "../lib/api.js";
import { heatMap, trend } from "../lib/charts.js";
import { h } from "../lib/dom.js";
import { filters } from "../lib/filters.js";
import { choice, field } from "../lib/forms.js";
import { slowly } from "../lib/live.js";
import { PAGE_SIZE, here, href, query } from "../lib/navigation.js";
import { isLimited } from "../lib/owners.js";
import {
  allClear,
  badge,
  below,
  empty,
  folded,
  link,
  section,
  simulated,
  soft,
  table,
  warning,
  warnings,
  whenKnown,
} from "../lib/parts.js";
import { causeName, count, when } from "../lib/words.js";
import { regressionList } from "./versions.js";

/** The incidents that the overview counts. */
const PRESSING = { min_severity: "medium", silenced: false };

/**
 * @param {number} number
 * @param {string} name
 * @param {string} address
 */
const tile = (number, name, address) =>
  h("a", { href: address, class: number > 0 && "urgent" }, h("strong", {}, number.toLocaleString("en")), name);

/** @param {Api["Trouble"]} trouble */
const pageOf = ({ incidents, incident_id, cause, culprit }) =>
  incidents === 1
    ? href(`incidents/${incident_id}`)
    : href(`causes/${cause}`, { culprit: culprit ?? "none", ...PRESSING });

/**
 * @param {Api["Overview"]} overview
 * @param {number} risks
 */
function attention(overview, risks) {
  const { clusters, open_incidents, pending_remediations, waiting_policies, active_freezes, troubles } = overview;
  const { unwatched_clusters: unwatched = 0, silenced_incidents: silenced = 0, mislabelled_clusters = [] } = overview;
  const { more_troubles: more = 0, low_incidents: low = 0 } = overview;
  const { truncated_findings: truncated = 0, truncated_clusters = [], server_warnings } = overview;
  const rest = [
    more > 0 &&
      (query().causes
        ? link("incidents", `and ${more} more, among all incidents`, PRESSING)
        : h("a", { href: here({ causes: "all" }) }, `and ${more} more`)),
    silenced > 0 && link("incidents", `${silenced} silenced`, { ...PRESSING, silenced: true }),
    low > 0 && link("incidents", `${low} of low severity`, { severity: "low" }),
    risks > 0 && link("risks", `${risks === PAGE_SIZE ? "at least " : ""}${count(risks, "standing risk")}`),
  ];

  return [
    active_freezes > 0 &&
      warning(`${count(active_freezes, "freeze")} in force. `, link("remediations", "See what is frozen")),
    ...warnings(server_warnings),
    truncated > 0 &&
      warning(
        `Truncated: no list or count here has ${count(truncated, "stuck object")} of`,
        truncated_clusters.flatMap((name) => [" ", link("clusters", name, { search: name })]),
      ),
    mislabelled_clusters.length > 0 &&
      warning(
        "Scopes, approval rules and policies miss these clusters, which have several labels stored as one:",
        mislabelled_clusters.flatMap((name) => [" ", link("clusters", name, { search: name })]),
      ),
    h(
      "div",
      { class: "tiles" },
      tile(open_incidents, open_incidents === 1 ? "open incident" : "open incidents", href("incidents", PRESSING)),
      tile(pending_remediations + waiting_policies, "waiting for approval", href("remediations")),
      tile(
        unwatched,
        unwatched === 1 ? "cluster not watched" : "clusters not watched",
        href("clusters", { watched: false }),
      ),
      h(
        "a",
        { href: href("clusters", { state: "live" }) },
        h("strong", {}, (clusters.live ?? 0).toLocaleString("en")),
        clusters.live === 1 ? "cluster live" : "clusters live",
      ),
    ),
    section(
      "Needs attention",
      table(
        troubles.map((trouble) => ({ ...trouble, id: `${trouble.cause} ${trouble.culprit}` })),
        {
          Cause: (trouble) =>
            [
              h("a", { href: pageOf(trouble) }, causeName(trouble.cause)),
              simulated(trouble),
              below(trouble.culprit),
            ].flat(),
          Severity: ({ severity }) => badge(severity),
          Where: (one) =>
            one.incidents === 1 ? one.cluster : h("a", { href: pageOf(one) }, count(one.incidents, "cluster")),
          Stuck: (one) =>
            one.incidents === 1
              ? link("findings", count(one.open_findings, "object"), { incident_id: one.incident_id, state: "open" })
              : h("a", { href: pageOf(one) }, count(one.open_findings, "object")),
          Since: ({ opened_at }) => when(opened_at),
        },
        unwatched > 0
          ? "Nothing is known to be stuck, but see to the clusters that are not watched."
          : truncated > 0
            ? "Nothing is listed, but see to the clusters that are truncated."
            : allClear("Nothing needs you now."),
      ),
      h("p", { class: "row" }, rest),
    ),
  ];
}

/** @param {boolean} hasWholeClusters Rates and regressions are of those. */
async function loadHistory(hasWholeClusters) {
  const { since = "30d", label } = query();
  // A large fleet has the default ready.
  const range = { since: since === "30d" ? undefined : since, label, limit: 1000 };
  const [total, cells, days, regressions] = await Promise.all([
    get("stats", { ...range, group_by: "none" }),
    get("stats", { ...range, group_by: "cause,minor" }),
    get("stats", { ...range, group_by: "day" }),
    hasWholeClusters ? get("regressions", { label }) : null,
  ]);
  return { ...total, cells, days, regressions };
}

/** @param {Awaited<ReturnType<typeof loadHistory>>} history */
function past({ cells, days, regressions, ...total }) {
  const { label } = query();
  const counted = (/** @type {{since: string, until: string}} */ { since, until }) => ({
    state: "all",
    label,
    since,
    until,
  });
  const { incidents = 0, findings = 0 } = total.items[0] ?? {};
  const period = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short" });
  const ofDay = (/** @type {Api["Stat"]} */ { day, incidents }) => {
    const start = Date.parse(day ?? "");
    const since = new Date(Math.max(start, Date.parse(days.since))).toISOString();
    return link("incidents", incidents, counted({ since, until: new Date(start + 86_400_000).toISOString() }));
  };
  const busyDays = days.items.filter(({ incidents }) => incidents > 0);
  const legend =
    "The small number, and the shade, is incidents per 1,000 Pods. ▲ marks a regression. An incident that spans versions is under each.";
  return [
    h(
      "p",
      {},
      link("incidents", count(incidents, "incident"), counted(total)),
      " and ",
      link("findings", count(findings, "stuck object"), { ...counted(total), state: null }),
      `, ${period.formatRange(new Date(total.since), new Date(total.until))}`,
    ),
    section(
      "Incidents by cause and version",
      cells.items.length === 0
        ? empty(
            total.items.length === 0
              ? "No cluster was watched in this time."
              : "Nothing got stuck in this time. A longer one may show more.",
          )
        : [heatMap(cells.items, regressions?.items ?? [], counted(cells)), regressions && h("p", {}, soft(legend))],
    ),
    section(
      "Incidents by day",
      trend(days.items, days),
      busyDays.length > 0 && folded("As a table", table(busyDays, { "Day (UTC)": ({ day }) => day, Incidents: ofDay })),
    ),
    regressions && regressionList(regressions),
  ];
}

/** @param {import("../lib/parts.js").Visit} visit */
export async function fleet({ may, me }) {
  const [overview, risks] = await Promise.all([
    get("overview", { all: query().causes && true }),
    isLimited(me) ? null : get("risks", { accepted: false, limit: PAGE_SIZE }),
  ]);
  if (Object.keys(overview.clusters).length === 0) {
    const next = may("admin")
      ? link("clusters", "Add your first cluster")
      : "Ask an admin to add one, or to widen your scope";
    return { title: "Fleet", body: [empty("There is no cluster yet. ", next, ".")] };
  }
  const history = slowly(location.href, () => loadHistory(!isLimited(me)).catch(refusedFilter));
  /** @type {[string, string][]} */
  const periods = [7, 30, 90].map((days) => [`${days}d`, `${days} days`]);
  const body = [
    overview.simulated && warning("Some of these clusters, and their history, are simulated."),
    ...attention(overview, risks?.items.length ?? 0),
    section(
      "History",
      filters(
        history instanceof Error ? undefined : history,
        choice("Period", "since", periods, "30d"),
        field("Cluster labels", "label", { placeholder: "env=prod" }),
      ),
    ),
    whenKnown(history, (known) => ("refusal" in known ? [] : past(known))),
  ];
  return { title: "Fleet", body };
}
