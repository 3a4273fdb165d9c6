"""Requests and approves a remedy through a client that openapi-python-client has generated."""

import os
import sys
import time
from typing import TypeVar

from unstick_client import AuthenticatedClient, models
from unstick_client.api.incidents import list_incidents
from unstick_client.api.principals import create_principal
from unstick_client.api.remediations import approve_remediation, get_remediation, request_remediation

T = TypeVar("T")


def accepted(answer: T | models.Problem | None) -> T:
    if answer is None or isinstance(answer, models.Problem):
        sys.exit(f"refused: {answer}")
    return answer


def client(token: str) -> AuthenticatedClient:
    return AuthenticatedClient(base_url=sys.argv[1], token=token)


def principal(role: models.Role) -> AuthenticatedClient:
    new = models.NewPrincipal(name=f"generated {role}", role=role)
    return client(accepted(create_principal.sync(client=client(os.environ["ADMIN_TOKEN"]), body=new)).token)


requester, approver = principal(models.Role.OPERATOR), principal(models.Role.APPROVER)
incident = accepted(list_incidents.sync(client=requester, state=models.IncidentState.OPEN)).items[0]
request = models.NewRemediation(incident_ids=[incident.id], remedy="force-delete-pod", reason="generated")
plan = accepted(request_remediation.sync(client=requester, body=request))

approval = models.NewApproval(plan_digest=plan.plan_digest)
refusal = approve_remediation.sync(plan.id, client=requester, body=approval)
assert isinstance(refusal, models.Problem) and refusal.status == 403, refusal
accepted(approve_remediation.sync(plan.id, client=approver, body=approval))

for _ in range(300):
    now = accepted(get_remediation.sync(plan.id, client=requester))
    if now.state not in (models.RemediationState.APPROVED, models.RemediationState.RUNNING):
        break
    time.sleep(0.5)
print(f"{now.state}: {now.targets[0].outcome}")
