//! Ninety days of a made-up fleet, and what Unstick makes of them.

use std::path::Path;

use anyhow::Result;
use reqwest::Method;
use unstick_core::api::{NewReport, Regressions, Report};
use unstick_core::cause::Cause;

use super::step;
use crate::product::Server;
use crate::simulation::Scenario;
use crate::simulation::load::load;

pub async fn show(server: &Server, report_file: &Path) -> Result<()> {
    step("Loading a SIMULATED history: 90 days of 90 clusters on 1.22 to 1.30");
    println!("Planted in it: leaks on 1.22, stalled kubelets on 1.27, storms, and one webhook in 30 clusters.");
    let scenario = Scenario {
        median: 3.0,
        regressions: vec![(0, Cause::JobFinalizerLeaked, 8.0), (5, Cause::KubeletTerminationStalled, 6.0)],
        behind_webhook: 30,
        upgrade_every: Some(10),
        ..Scenario::default()
    };
    load(server, &scenario.fleet(1)).await?;

    step("GET /api/v1/regressions");
    let found: Regressions = server.admin.get("regressions").await?;
    for regression in found.page.items {
        println!("{}{}", if regression.simulated { "(simulated) " } else { "" }, regression.summary);
    }
    step("POST /api/v1/reports");
    let report: Report = server.admin.post("reports", &NewReport::default()).await?;
    let page = server.admin.call(Method::GET, &format!("reports/{}/export.html", report.summary.id)).send().await?;
    std::fs::write(report_file, page.error_for_status()?.bytes().await?)?;
    println!("The last week's report is in {}", report_file.display());
    Ok(())
}
