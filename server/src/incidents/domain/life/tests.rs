use super::*;

#[test]
fn an_incident_is_open_exactly_while_a_finding_is_and_each_change_leaves_one_event() {
    for seed in 0..500 {
        let mut random = fastrand::Rng::with_seed(seed);
        let (mut counts, _) = open("node-gone".into(), String::new());
        for round in 0..30 {
            let findings = random.i64(i64::from(round == 0)..4);
            let open_findings = random.i64(i64::from(round == 0)..=findings);
            let shift = Shift {
                findings: findings - counts.findings,
                open_findings: open_findings - counts.open_findings,
                has_truncated: false,
            };
            let is_retired = round > 0 && random.u8(..10) == 0;
            let (after, event) =
                step(counts, if is_retired { IncidentCommand::RetireCluster } else { IncidentCommand::Observe(shift) });
            assert_eq!(after.open_findings, if is_retired { 0 } else { open_findings }, "seed {seed}");
            assert_eq!(after.state == IncidentState::Open, after.open_findings > 0, "seed {seed}");
            assert_eq!(after.state == IncidentState::Superseded, after.findings == 0, "seed {seed}");
            let has_changed = (after.state, after.open_findings) != (counts.state, counts.open_findings);
            assert_eq!(event.is_some(), has_changed, "seed {seed}");
            counts = after;
        }
    }
}

#[test]
fn a_note_is_recorded_once_and_leaves_the_others_alone() {
    let until: DateTime<Utc> = "2025-03-01T10:00:00.123456789Z".parse().unwrap();
    let change = IncidentChange { acknowledged: Some(true), assignee: None, silenced_until: Some(Some(until)) };
    let (after, events) = triage(&Triage { assignee: Some("oncall".into()), ..Triage::default() }, &change);
    assert_eq!(events, [IncidentEvent::Acknowledged(true), IncidentEvent::Silenced(Some(until))]);
    assert_eq!(after.assignee.as_deref(), Some("oncall"));
    let stored = Triage { silenced_until: DateTime::from_timestamp_micros(until.timestamp_micros()), ..after };
    assert_eq!(triage(&stored, &change).1, []);
}
