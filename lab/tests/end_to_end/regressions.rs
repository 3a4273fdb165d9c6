//! The detector's error rates, on seeded fleets. `cargo lab regressions` measures more of them.

use unstick_core::api::RegressionKind;
use unstick_lab::simulation::Scenario;
use unstick_lab::simulation::trial::{clean_scenarios, detections, false_alarms};

const FLEETS: u64 = 100;

#[test]
fn a_fivefold_regression_is_found_in_nine_fleets_of_ten() {
    let found = detections(&Scenario::default(), 5.0, RegressionKind::Version, FLEETS);
    assert!(found >= 0.9, "{found}");
}

#[test]
fn at_most_one_clean_fleet_in_twenty_gets_any_alarm() {
    for (name, scenario) in clean_scenarios() {
        let alarms = false_alarms(&scenario, FLEETS);
        assert!(alarms <= 0.05, "{name}: {alarms}");
    }
}
