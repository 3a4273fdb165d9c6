// Principals, their tokens, and who must approve what.

import { get, post, send } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { button, choice, clustersField, field, filters, form } from "../lib/forms.js";
import { listQuery, query } from "../lib/navigation.js";
import { badge, below, code, folded, pager, section, soft, table } from "../lib/parts.js";
import { count, list, parseSelector, selectorText, selectorValue, when } from "../lib/words.js";
import { tokenTable } from "./account.js";

const ROLES = ["viewer", "operator", "approver", "admin"];

/** @param {{token: string, token_expires_at: string}} made */
const shownOnce = ({ token, token_expires_at }) => [
  h("p", {}, "This token is shown only now, and expires ", when(token_expires_at), "."),
  code(token),
];

/** @param {Api["Principal"]} principal */
function changes({ id, name, role, clusters, disabled, signs_on }) {
  const scope = field("Clusters", "clusters", {
    placeholder: "empty for all",
    value: selectorValue(clusters),
  });
  const edit = form([choice("Role", "role", ROLES, role), scope], {
    Save: async (typed) =>
      void (await send("PATCH", `principals/${id}`, {
        role: typed.role,
        clusters: parseSelector(typed.clusters, clusters),
      })),
  });
  return folded(
    "Change",
    signs_on ? h("p", {}, soft("Its groups set its role and scope at each sign-on.")) : edit,
    form([], { "Make a token": async () => shownOnce(await post("tokens", { principal: name })) }),
    button(disabled ? "Enable" : "Disable", () => send("PATCH", `principals/${id}`, { disabled: !disabled })),
  );
}

/** @param {Api["StoredApprovalRule"][]} stored */
function rules(stored) {
  const fields = [
    field("Name", "name", { required: true }),
    clustersField(),
    choice("Risk", "risk", [["", "any"], "low", "high"]),
    field("Approvals needed", "quorum", { type: "number", value: 2, min: 1, max: 10, required: true }),
    field("Approvers", "approvers", { placeholder: "empty for any; or names between commas" }),
    field("Expires after", "expires_after", { placeholder: "the server's setting; or 4h" }),
    choice("A reason from each", "reason", ["optional", "required"]),
  ];
  const add = form(fields, {
    async Add({ name, clusters, risk, quorum, approvers, expires_after, reason }) {
      const who = { quorum: Number(quorum), approvers: list(approvers), reason_required: reason === "required" };
      await post("approval-rules", {
        name,
        clusters: parseSelector(clusters),
        risk: risk || null,
        expires_after: expires_after || null,
        ...who,
      });
    },
  });
  return section(
    "Approval rules",
    table(
      stored,
      {
        Rule: ({ rule }) => [rule.name, below(`${rule.risk ?? "any"} risk in ${selectorText(rule.clusters)}`)],
        Needs: ({ rule }) => [count(rule.quorum, "approval"), below(rule.approvers?.join(", "))],
        Delete: ({ id, rule }) =>
          button("Delete", () => send("DELETE", `approval-rules/${id}`), `Delete the rule ${rule.name}?`),
      },
      "With no rule, low risk takes one approver and high risk two.",
    ),
    folded("Add a rule", add),
  );
}

export async function people() {
  const { principal, cluster, tokens: cursor } = query();
  const [principals, tokens, stored] = await Promise.all([
    get("principals", listQuery()),
    get("tokens", { principal, cluster, cursor, live: true, limit: 10 }),
    get("approval-rules", { limit: 1000 }),
  ]);
  const add = form([field("Name", "name", { required: true }), choice("Role", "role", ROLES), clustersField()], {
    Add: async ({ name, role, clusters }) =>
      shownOnce(await post("principals", { name, role, clusters: parseSelector(clusters) })),
  });
  const body = [
    folded("Add a person or a program", add),
    table(principals.items, {
      Name: ({ name, signs_on, disabled }) => [
        name,
        " ",
        disabled && badge("disabled"),
        below(signs_on ? "single sign-on" : "tokens"),
      ],
      Role: ({ role }) => role,
      Scope: ({ clusters }) => selectorText(clusters),
      Change: changes,
    }),
    pager(principals.next),
    rules(stored.items),
    section(
      "Live tokens and sessions",
      filters(field("Principal", "principal"), field("Cluster", "cluster")),
      tokenTable(tokens.items),
      pager(tokens.next, "tokens"),
    ),
  ];
  return { title: "People", body };
}
