// What single sign-on refuses, and who a person is.

import assert from "node:assert/strict";
import { ADMIN_TOKEN, ISSUER, UNSTICK_URL, answerProvider, call, finish, heading, newPage, signOn } from "./support.js";

async function assertRefused(page, words) {
  await page.getByText(`Sign-on failed: ${words}`).waitFor();
  assert.equal((await call(page, "GET", "principals/me")).status, 401);
  await page.context().close();
}

for (const [parameter, words] of [
  ["state", "this sign-on was not begun in this browser"],
  ["nonce", "the ID token is not valid"],
  ["code_challenge", "the identity provider did not take the code"],
]) {
  const page = await newPage();
  const departure = new URL((await page.request.get("/auth/sign-on", { maxRedirects: 0 })).headers().location);
  departure.searchParams.set(parameter, "x".repeat(43));
  await page.goto(departure.href);
  await answerProvider(page, "tampered+sre");
  await assertRefused(page, words);
}
for (const name of ["wrong-audience", "expired", "forged"])
  await assertRefused(await signOn(`${name}+sre`), "the ID token is not valid");
await assertRefused(await signOn("unverified+sre"), "the identity provider has not verified");
await assertRefused(await signOn("stranger+sales"), "none of your groups has a role");

const elsewhere = await newPage();
await elsewhere.goto(`/auth/sign-on?next=${ISSUER}/ui/`);
await answerProvider(elsewhere, "developer+everyone+dev");
await heading(elsewhere, "Fleet");
const developer = await call(elsewhere, "GET", "principals/me");
assert.deepEqual([developer.role, developer.clusters], ["operator", { labels: { env: "dev" } }]);

// Someone who had only a token is the same principal once they sign on.
const headers = { authorization: `Bearer ${ADMIN_TOKEN}` };
const made = await elsewhere.request.post("/api/v1/principals", {
  headers,
  data: { name: "Lead@example.com", role: "viewer" },
});
const lead = await signOn("lead+platform");
const me = await call(lead, "GET", "principals/me");
assert.deepEqual([me.id, me.role, me.signs_on], [(await made.json()).id, "admin", true]);

const policy = await call(lead, "POST", "policies", {
  name: "leaks",
  reason: "test",
  clusters: {},
  ends_at: new Date(Date.now() + 86400_000),
  budget: { objects: 1, per: "1d" },
  standing: { cause: "job-finalizer-leaked", remedy: "release-finalizer" },
});
const { token } = await call(lead, "POST", "principals", { name: "second-door", role: "approver" });
const approval = { headers: { authorization: `Bearer ${token}` }, data: { plan_digest: policy.plan_digest } };
const refusal = await (await lead.request.post(`/api/v1/policies/${policy.id}/approvals`, approval)).json();
assert.match(refusal.detail, /a token counts as whoever made it/);

// Another origin of the same site gets the cookie sent, and still changes nothing.
await lead.goto(`${ISSUER}/interaction/any`);
await lead.evaluate(
  (url) => fetch(url, { method: "POST", mode: "no-cors", credentials: "include" }),
  `${UNSTICK_URL}/api/v1/sessions`,
);
await lead.goto("/ui/account");
assert.equal((await call(lead, "GET", "audit?action=principal.signed-in&actor=Lead@example.com")).items.length, 1);

await assertRefused(await signOn("lead"), "none of your groups has a role");
assert.equal((await call(lead, "GET", "principals/me")).status, 401);
await finish();
