// What a remediation and a policy share: who must approve, who has, and what was said.

import { post } from "./api.js";
import { h } from "./dom.js";
import { field, form } from "./forms.js";
import { bullets, section, soft } from "./parts.js";
import { count, when } from "./words.js";

/** @typedef {Pick<Api["Policy"], "requirements" | "approvals" | "plan_digest" | "requested_by">} Reviewed */

/** @param {Reviewed} subject */
export function approvals({ requirements, approvals }) {
  const needs = requirements.map(({ rule, quorum, approvers }) => {
    const from = approvers.length > 0 ? ` from ${approvers.join(", ")}` : "";
    return `${count(quorum, "approval")}${from}${rule ? ` (rule ${rule})` : ""}`;
  });
  const given = approvals.map(({ principal, at, reason }) => [
    `${principal} approved `,
    when(at),
    reason && `: ${reason}`,
  ]);
  return [h("p", {}, `It takes ${needs.join(", and ")}.`), given.length > 0 && bullets(given)];
}

/**
 * Approves exactly what the page shows, by its digest.
 * @param {string} path
 * @param {Reviewed} subject
 * @param {import("./parts.js").Visit} visit
 */
export function decision(path, { plan_digest, requested_by, requirements, approvals }, { me, may }) {
  if (!may("approver"))
    return h("p", {}, soft(`Your role is ${me.role}, so an approver must decide. Send them this page's link.`));
  if (approvals.some(({ principal }) => principal === me.name))
    return h("p", {}, soft("You have approved. It waits for another approver."));
  const note = requirements.some((requirement) => requirement.reason_required) ? "Reason" : "Reason (needed to reject)";
  return [
    requested_by === me.name && h("p", {}, soft("You asked for this. Send this page's link to another approver.")),
    form([field(note, "reason", { maxlength: 2000 })], {
      Approve: async ({ reason }) => void (await post(`${path}/approvals`, { plan_digest, reason: reason || null })),
      Reject: async ({ reason }) => void (await post(`${path}/rejection`, { reason })),
    }),
  ];
}

/**
 * @param {string} path
 * @param {string} name
 */
export const withdrawal = (path, name) =>
  form([field("Reason", "reason", { required: true })], { [name]: async (values) => void (await post(path, values)) });

/** @param {string} path */
export const commentForm = (path) =>
  form([field("Comment", "text", { required: true, maxlength: 2000 })], {
    "Add comment": async (values) => void (await post(`${path}/comments`, values)),
  });

/**
 * @param {string} path
 * @param {Api["Comment"][]} said
 * @param {import("./parts.js").Visit} visit
 */
export const comments = (path, said, { may }) =>
  (said.length > 0 || may("operator")) &&
  section(
    "Comments",
    said.length > 0 &&
      bullets(said.map(({ author, at, text }) => [h("strong", {}, author), " ", soft(when(at)), ` ${text}`])),
    may("operator") && commentForm(path),
  );
