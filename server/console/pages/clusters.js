// The list of clusters, and the ways to add one.

import { get, post, refusedFilter, send } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { filters, unlessRefused } from "../lib/filters.js";
import { button, choice, field, form } from "../lib/forms.js";
import { listQuery } from "../lib/navigation.js";
import { badge, below, code, folded, link, pager, section, simulated, table } from "../lib/parts.js";
import { count, labelText, newLabels, when } from "../lib/words.js";

/** @param {{name: string, token: string}} cluster */
export const startCommand = ({ name, token }) => [
  h("p", {}, `Run the collector with this, where it can reach ${name}. The token is shown only now.`),
  code(`UNSTICK_SERVER_URL=${location.origin} UNSTICK_TOKEN=${token} unstick-collector`),
];

const addForm = () =>
  form([field("Name", "name", { required: true }), field("Labels", "labels", { placeholder: "env=prod, region=eu" })], {
    async Add({ name, labels }) {
      const added = await post("clusters", { name, labels: newLabels(labels) });
      return [startCommand(added), h("p", {}, link(`clusters/${added.id}`, `Go to ${added.name}`))];
    },
  });

async function joinTokens() {
  const live = await get("join-tokens", { live: true });
  const make = form([field("Labels for all that join", "labels", { placeholder: "env=prod" })], {
    async "Make a join token"({ labels }) {
      const { token } = await post("join-tokens", { labels: newLabels(labels) });
      // The shell stops at a variable that is not set, so nothing is installed in whichever context is current.
      const flags = [
        '--kube-context "${CONTEXT:?}" -n unstick --create-namespace',
        '--set-string "cluster.name=${CLUSTER:?}" --set "image.repository=${REGISTRY:?}/unstick-collector"',
        `--set serverUrl=${location.origin} --set joinToken=${token}`,
      ];
      return [
        h("p", {}, "Install the collector in each cluster within 24 hours. The token is shown only now."),
        h(
          "p",
          {},
          "Set CONTEXT to its kubeconfig context, CLUSTER to its name here, and REGISTRY to where your images are.",
        ),
        code(`helm install unstick-collector deploy/charts/unstick-collector ${flags.join(" ")}`),
      ];
    },
  });
  const tokens = table(
    live.items,
    {
      "Made by": (one) => [one.created_by, below(labelText(one.labels))],
      Joined: (one) => `${one.clusters} of ${one.max_clusters}`,
      Expires: (one) => when(one.expires_at),
      Action: (one) =>
        button(
          "Revoke",
          () => send("DELETE", `join-tokens/${one.id}`),
          "The join token is revoked.",
          `No further cluster can join with the token that ${one.created_by} made for ${labelText(one.labels) || "any labels"}. Revoke it?`,
        ),
    },
    "No join token is live.",
  );
  return folded("Let many clusters join", tokens, make);
}

/** @param {import("../lib/parts.js").Visit} visit */
export async function clusters({ may }) {
  const page = await get(
    "clusters",
    listQuery("search", "state", "watched", "label", "minor", "kubelets", "sort"),
  ).catch(refusedFilter);
  const isFirst = page.items.length === 0 && !location.search;
  const body = [
    may("admin") && (isFirst ? section("Add your first cluster", addForm()) : folded("Add a cluster", addForm())),
    may("admin") && (await joinTokens()),
    !isFirst &&
      filters(
        page,
        field("Name", "search", { type: "search" }),
        choice("State", "state", [["", "any"], "live", "stale", "blind", "new", "retired"]),
        choice("Watched", "watched", [
          ["", "any"],
          ["true", "yes"],
          ["false", "no"],
        ]),
        field("Labels", "label", { placeholder: "env=prod" }),
        field("Version", "minor", { placeholder: "1.30" }),
        choice("Sort by", "sort", [["", "newest"], "name", "version", ["open-incidents", "open incidents"]]),
      ),

    table(
      page.items,
      {
        Cluster: (one) => [link(`clusters/${one.id}`, one.name), simulated(one), below(labelText(one.labels))].flat(),
        State: ({
          state,
          frozen,
          blind_spots,
          label_warnings,
          link_warnings = [],
          truncated_findings: truncated = 0,
        }) => [
          badge(state),
          " ",
          frozen && badge("frozen"),
          truncated > 0 && below(`truncated by ${count(truncated, "finding")}`),
          link_warnings.length > Number(truncated > 0) && below("hears no signals"),
          Boolean(label_warnings?.length) && below("check its labels"),
          blind_spots.length > 0 && below(count(blind_spots.length, "blind spot")),
        ],
        Version: ({ kubernetes_version, kubelet_versions = [] }) => [
          kubernetes_version ?? "not known",
          kubelet_versions.some((version) => version !== kubernetes_version) &&
            below(`kubelets ${kubelet_versions.join(", ")}`),
        ],
        "May do": ({ allow }) => {
          const remedies = allow.filter((name) => name !== "probe").length;
          return remedies > 0 ? count(remedies, "remedy", "remedies") : allow.length > 0 ? "dry runs" : "read only";
        },
        "Open incidents": ({ name, open_incidents }) =>
          open_incidents > 0 ? link("incidents", open_incidents, { cluster: name }) : 0,
        "Last seen": ({ last_seen_at }) => when(last_seen_at),
      },
      isFirst
        ? "An admin adds each cluster, and starts a collector in it."
        : unlessRefused(page, ["No cluster matches. ", link("clusters", "Show all")]),
    ),
    pager(page.next),
  ];
  return { title: "Clusters", body };
}
