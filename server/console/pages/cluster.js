// One cluster: what its collector may do and cannot see.

import { get, getOne, post, send } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { field, form } from "../lib/forms.js";
import { ending } from "../lib/history.js";
import { slowly } from "../lib/live.js";
import { PAGE_SIZE } from "../lib/navigation.js";
import {
  allClear,
  badge,
  below,
  bullets,
  facts,
  link,
  section,
  soft,
  table,
  warning,
  warnings,
  whenKnown,
} from "../lib/parts.js";
import { count, labelText, newLabels, objectName, when } from "../lib/words.js";
import { startCommand } from "./clusters.js";
import { INCIDENT_COLUMNS } from "./incidents.js";
import { upgradeAdvice } from "./versions.js";

const TROUBLES = new Map([
  ["new", "No collector has connected yet. Start one with this cluster's token."],
  ["stale", "Its collector is silent, so nothing new is known. Check that it runs, and can reach this server."],
  ["retired", "It comes back if a collector connects with a new token."],
  ["blind", "Its collector cannot list Pods and Jobs. Check its RBAC and its log."],
]);

/** @param {import("../lib/parts.js").Visit} visit */
export async function cluster({ id, may }) {
  const one = await getOne("clusters/{id}", id);
  const open = await get("incidents", { cluster: one.name, state: "open", limit: PAGE_SIZE });
  const advice = slowly(`${id} ${one.kubernetes_version}`, () => get("upgrade-advice", { cluster: one.name }));
  const relabel = form([field("Labels", "labels", { value: labelText(one.labels) })], {
    async Save({ labels }) {
      const wanted = newLabels(labels, one.labels);
      if (JSON.stringify(wanted) === JSON.stringify(one.labels)) return "The labels are as they were.";
      const frozen = one.frozen ? ` It is frozen now: ${one.frozen}.` : "";
      if (!confirm(`Freezes, scopes, approval rules and policies follow labels.${frozen} Change them?`)) return;
      await send("PUT", `clusters/${id}/labels`, wanted, { "if-match": one.labels_etag ?? "*" });
      return "The labels are saved.";
    },
  });
  const newToken = form([], {
    "Make another token": async () =>
      startCommand({ ...(await post("tokens", { cluster: one.name })), name: one.name }),
  });
  const retire = form([field("Why retire it", "reason", { required: true })], {
    async Retire({ reason }) {
      if (confirm("Its tokens are revoked, and its open incidents end. Retire it?"))
        return post(`clusters/${id}/retirement`, { reason }).then(() => "The cluster is retired.");
    },
  });
  const blindSpots = one.blind_spots.map(({ kind, object, reason }) => [
    object ? objectName(object) : `All of kind ${kind}`,
    below(reason),
  ]);
  const body = [
    h("p", { class: "row" }, badge(one.state), one.simulated && badge("simulated")),
    one.state === "retired" && (await ending(id, "cluster", "retired")),
    TROUBLES.has(one.state) && warning(TROUBLES.get(one.state)),
    one.frozen && warning(`Frozen: ${one.frozen}`),
    warnings(one.label_warnings),
    warnings(one.link_warnings),
    one.token_reused_at && warning("A collector in another cluster was refused for using this one's token."),
    facts([
      ["Kubernetes", one.kubernetes_version],
      ["Kubelets", one.kubelet_versions?.join(", ")],
      ["Collector", one.collector_version],
      ["Last seen", when(one.last_seen_at)],
      ["Labels", labelText(one.labels)],
    ]),
    section(
      "Open incidents",
      table(open.items, INCIDENT_COLUMNS, [
        one.state === "live"
          ? one.truncated_findings
            ? "None is listed, but it is truncated. "
            : allClear("None. ")
          : "None is known, but it is not watched. ",
        link("incidents", "Show past ones", { cluster: one.name, state: "all" }),
      ]),
      open.next && h("p", {}, link("incidents", `All ${count(one.open_incidents, "incident")}`, { cluster: one.name })),
    ),
    section(
      "What its collector may do",
      h(
        "p",
        {},
        one.allow.length > 0 ? `${one.allow.join(", ")}.` : "Only read. Its owner allows remedies with UNSTICK_ALLOW.",
      ),
      h(
        "p",
        {},
        one.retention_min_age === "never"
          ? "Retention deletes nothing here."
          : `The least age for retention: ${one.retention_min_age}.`,
      ),
    ),
    section("Blind spots", blindSpots.length > 0 ? bullets(blindSpots) : soft("None is reported.")),
    whenKnown(advice, ({ items: [own], since, until }) => [
      own &&
        section(
          "Upgrade advice",
          own.warning && warning(own.warning),
          upgradeAdvice(own, { cluster: one.name, since, until }),
        ),
    ]),

    may("admin") && section("Settings", relabel, newToken, one.state !== "retired" && retire),
  ];
  return { title: one.name, body };
}
