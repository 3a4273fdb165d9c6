//! Applies a configuration in one transaction, through the same code and checks as each setting's own route.

use std::collections::BTreeMap;

use chrono::SubsecRound;
use serde::Serialize;
use serde_json::json;
use sqlx::PgPool;
use unstick_core::api::{
    Applied, ApplyRequest, ApprovalRuleSpec, ClusterConfig, Config, ConfigAction, ConfigChange, DestinationConfig,
    DestinationSpec, FieldChange, NewPolicy, PolicyState, PrincipalConfig, PrincipalPatch, PrincipalSpec, Receiver,
    ScheduleSpec, Secrets,
};
use uuid::Uuid;

use super::stored::{self, Stored};
use crate::access::domain::Person;
use crate::access::store::principals;
use crate::approvals::store::rules;
use crate::configuration::domain::{Referenced, at, changed_secrets, check_distinct, difference, resolve};
use crate::delivery::store::{destinations, leftovers};
use crate::encryption::Keys;
use crate::error::{Error, Result};
use crate::events::store::Transaction;
use crate::input::Precondition;
use crate::policies::store::decisions;
use crate::reports::store::schedules;
use crate::settings::{Access, Rules};

struct Application<'a> {
    transaction: Transaction,
    rules: &'a Rules,
    access: &'a Access,
    keys: &'a Keys,
    admin: &'a Person,
    prune: bool,
    secrets: BTreeMap<String, Secrets>,
    applied: Applied,
    leftovers: Vec<Uuid>,
}

/// An entry, with its index in its section and what is stored under its name.
type Wanted<T, More> = (usize, T, Option<Stored<T, More>>);
struct Paired<T, More> {
    wanted: Vec<Wanted<T, More>>,
    /// What is to be pruned.
    extra: Vec<Stored<T, More>>,
}

pub async fn run(
    pool: &PgPool,
    rules: &Rules,
    access: &Access,
    keys: &Keys,
    admin: &Person,
    request: ApplyRequest,
) -> Result<Applied> {
    let ApplyRequest { config, secrets, prune, dry_run, .. } = request;
    let mut transaction = Transaction::begin(pool).await?;
    sqlx::query!("SELECT FROM pg_advisory_xact_lock(hashtext('unstick apply'))").execute(&mut *transaction).await?;
    let (applied, leftovers) = (Applied::default(), Vec::new());
    let mut application = Application { transaction, rules, access, keys, admin, prune, secrets, applied, leftovers };
    application.apply(config).await?;
    let Application { mut transaction, mut applied, leftovers, .. } = application;
    applied.warnings.extend(super::warnings::all(&mut transaction, rules).await?);
    if dry_run {
        transaction.rollback().await?;
        return Ok(applied);
    }
    transaction.commit().await?;
    applied.warnings.extend(leftovers::warnings(pool, leftovers).await?);
    Ok(applied)
}

fn pruning(section: &str, name: &str) -> impl Fn(Error) -> Error {
    move |error| Error { detail: format!("cannot prune {name:?} from {section}: {}", error.detail), ..error }
}

impl Application<'_> {
    /// What is named comes before what names it, and goes after.
    async fn apply(&mut self, config: Config) -> Result<()> {
        let Config { clusters, principals, approval_rules, policies, schedules, destinations, .. } = config;
        self.clusters(clusters).await?;
        let extra_principals = self.principals(principals).await?;
        self.approval_rules(approval_rules).await?;
        self.policies(policies).await?;
        let extra_schedules = self.schedules(schedules).await?;
        self.destinations(destinations).await?;
        for Stored { id, entry: ScheduleSpec { name, .. }, .. } in extra_schedules {
            schedules::delete_in(&mut self.transaction, self.admin, id).await.map_err(pruning("schedules", &name))?;
            self.note("schedules", &name, ConfigAction::Prune, Vec::new());
        }
        for Stored { id, entry, more: is_for_files } in extra_principals {
            if is_for_files && entry.disabled.is_none() && id != self.admin.id {
                let patch = PrincipalPatch { disabled: Some(true), ..PrincipalPatch::default() };
                self.change_principal(id, patch).await.map_err(pruning("principals", &entry.name))?;
                self.note("principals", &entry.name, ConfigAction::Prune, Vec::new());
            }
        }
        Ok(())
    }

    fn pair<T, More>(
        &self,
        section: &str,
        wanted: Option<Vec<T>>,
        stored: Vec<Stored<T, More>>,
        name: fn(&T) -> &String,
    ) -> Result<Paired<T, More>> {
        let prunes = self.prune && wanted.is_some();
        let wanted = wanted.unwrap_or_default();
        check_distinct(section, wanted.iter().map(name))?;
        let mut stored = BTreeMap::from_iter(stored.into_iter().map(|stored| (name(&stored.entry).clone(), stored)));
        let wanted = Vec::from_iter(wanted.into_iter().enumerate().map(|(index, entry)| {
            let before = stored.remove(name(&entry));
            (index, entry, before)
        }));
        Ok(Paired { wanted, extra: stored.into_values().filter(|_| prunes).collect() })
    }

    fn note(&mut self, section: &str, name: &str, action: ConfigAction, fields: Vec<FieldChange>) {
        self.applied.changes.push(ConfigChange { section: section.to_owned(), name: name.to_owned(), action, fields });
    }

    /// Notes the difference, if there is one.
    fn differs<T: Serialize, More>(
        &mut self,
        section: &str,
        name: &str,
        before: Option<&Stored<T, More>>,
        after: &T,
    ) -> bool {
        self.differs_in(section, name, before.is_some(), difference(before.map(|before| &before.entry), after))
    }

    fn differs_in(&mut self, section: &str, name: &str, exists: bool, mut fields: Vec<FieldChange>) -> bool {
        fields.retain(|change| exists || change.after.as_deref() != Some("[]"));
        let differs = !exists || !fields.is_empty();
        if differs {
            self.note(section, name, if exists { ConfigAction::Update } else { ConfigAction::Create }, fields);
        }
        differs
    }

    async fn clusters(&mut self, wanted: Option<Vec<ClusterConfig>>) -> Result<()> {
        let stored = stored::clusters(&mut self.transaction).await?;
        for (index, entry, before) in self.pair("clusters", wanted, stored, |entry| &entry.name)?.wanted {
            let unknown = || Error::invalid(format!("name: no cluster in use is named {:?}", entry.name));
            let before = before.ok_or_else(unknown).map_err(at("clusters", index))?;
            if self.differs("clusters", &entry.name, Some(&before), &entry) {
                crate::clusters::store::set_labels_in(
                    &mut self.transaction,
                    self.admin,
                    before.id,
                    &Precondition::Any,
                    entry.labels,
                )
                .await
                .map_err(at("clusters", index))?;
            }
        }
        Ok(())
    }

    async fn change_principal(&mut self, id: Uuid, patch: PrincipalPatch) -> Result<()> {
        principals::change_in(&mut self.transaction, self.access, self.admin, id, &Precondition::Any, patch)
            .await
            .map(drop)
    }

    async fn principals(&mut self, wanted: Option<Vec<PrincipalConfig>>) -> Result<Vec<Stored<PrincipalConfig, bool>>> {
        let stored = stored::principals(&mut self.transaction).await?;
        let Paired { wanted, extra } = self.pair("principals", wanted, stored, |entry| &entry.name)?;
        for (index, mut entry, before) in wanted {
            if entry.disabled.is_none() && before.as_ref().is_some_and(|before| before.entry.disabled.is_some()) {
                entry.disabled = Some(true);
                self.applied
                    .warnings
                    .push(format!("the principal {} is disabled; give it `disabled: false` to undo that", entry.name));
            }
            if self.differs("principals", &entry.name, before.as_ref(), &entry) {
                self.save_principal(entry, before).await.map_err(at("principals", index))?;
            }
        }
        Ok(extra)
    }

    async fn save_principal(
        &mut self,
        entry: PrincipalConfig,
        before: Option<Stored<PrincipalConfig, bool>>,
    ) -> Result<()> {
        let PrincipalConfig { name, role, clusters, namespaces, teams, disabled, .. } = entry;
        let Some(Stored { id, entry: before, .. }) = before else {
            let new = PrincipalSpec { name, role, clusters, namespaces, teams };
            let id = principals::insert(&mut self.transaction, self.admin, &new).await?;
            return match disabled {
                Some(true) => self.change_principal(id, PrincipalPatch { disabled, ..PrincipalPatch::default() }).await,
                _ => Ok(()),
            };
        };
        let patch = PrincipalPatch {
            role: (role != before.role).then_some(role),
            clusters: (clusters != before.clusters).then_some(clusters),
            namespaces: (namespaces != before.namespaces).then_some(namespaces),
            teams: (teams != before.teams).then_some(teams),
            disabled,
        };
        self.change_principal(id, patch).await
    }

    async fn approval_rules(&mut self, wanted: Option<Vec<ApprovalRuleSpec>>) -> Result<()> {
        let stored = stored::approval_rules(&mut self.transaction).await?;
        let Paired { wanted, extra } = self.pair("approval_rules", wanted, stored, |entry| &entry.name)?;
        for (index, entry, before) in wanted {
            if self.differs("approval_rules", &entry.name, before.as_ref(), &entry) {
                if let Some(before) = before {
                    rules::delete_in(&mut self.transaction, self.admin, before.id).await?;
                }
                rules::insert(&mut self.transaction, self.admin, &entry).await.map_err(at("approval_rules", index))?;
            }
        }
        for Stored { id, entry, .. } in extra {
            rules::delete_in(&mut self.transaction, self.admin, id).await?;
            self.note("approval_rules", &entry.name, ConfigAction::Prune, Vec::new());
        }
        Ok(())
    }

    async fn revoke(&mut self, policy: Uuid, why: &str) -> Result<()> {
        decisions::withdraw_in(&mut self.transaction, self.admin, policy, PolicyState::Revoked, why).await
    }

    /// One that was rejected or revoked is not requested again until the file changes it.
    async fn policies(&mut self, wanted: Option<Vec<NewPolicy>>) -> Result<()> {
        let stored = stored::policies(&mut self.transaction).await?;
        let Paired { wanted, extra } = self.pair("policies", wanted, stored, |entry| &entry.name)?;
        for (index, mut entry, before) in wanted {
            // Postgres keeps no more.
            entry.ends_at = entry.ends_at.trunc_subsecs(6);
            let (name, mut now) = (entry.name.clone(), before.as_ref().map(|before| (before.id, before.more)));
            if self.differs("policies", &name, before.as_ref(), &entry) {
                if let Some((id, _)) = now.filter(|(_, state)| state.is_live()) {
                    self.revoke(id, "an applied file has changed it").await.map_err(at("policies", index))?;
                }
                let id = Uuid::now_v7();
                decisions::insert(&mut self.transaction, self.rules, self.admin, id, entry)
                    .await
                    .map_err(at("policies", index))?;
                now = Some((id, PolicyState::Pending));
            }
            self.applied.warnings.extend(now.and_then(|(_, state)| match state {
                PolicyState::Active => None,
                PolicyState::Pending | PolicyState::Stopped => {
                    Some(format!("the policy {name} does nothing until it is approved"))
                }
                state => Some(format!("the policy {name} is {state}; change it to request it again")),
            }));
        }
        for Stored { id, entry, .. } in extra.into_iter().filter(|stored| stored.more.is_live()) {
            self.revoke(id, "the applied files do not have it").await.map_err(pruning("policies", &entry.name))?;
            self.note("policies", &entry.name, ConfigAction::Prune, Vec::new());
        }
        Ok(())
    }

    async fn schedules(&mut self, wanted: Option<Vec<ScheduleSpec>>) -> Result<Vec<Stored<ScheduleSpec>>> {
        let stored = stored::schedules(&mut self.transaction).await?;
        let Paired { wanted, extra } = self.pair("schedules", wanted, stored, |entry| &entry.name)?;
        // A run locks its schedule, and then the destinations.
        let doomed = Vec::from_iter(extra.iter().map(|stored| stored.id));
        sqlx::query!("SELECT FROM report_schedules WHERE id = ANY ($1) ORDER BY id FOR UPDATE", &doomed)
            .execute(&mut *self.transaction)
            .await?;
        for (index, entry, before) in wanted {
            if self.differs("schedules", &entry.name, before.as_ref(), &entry) {
                let saved =
                    schedules::save(&mut self.transaction, self.admin, before.map(|before| before.id), entry).await;
                let saved = saved.map_err(at("schedules", index))?;
                self.applied
                    .warnings
                    .extend(saved.warning.map(|warning| format!("the schedule {}: {warning}", saved.name)));
            }
        }
        Ok(extra)
    }

    async fn destinations(&mut self, wanted: Option<Vec<DestinationConfig>>) -> Result<()> {
        let stored = stored::destinations(&mut self.transaction, self.keys).await?;
        let Paired { wanted, extra } = self.pair("destinations", wanted, stored, |entry| &entry.name)?;
        for (index, entry, before) in wanted {
            self.save_destination(entry, before).await.map_err(at("destinations", index))?;
        }
        if !extra.is_empty() {
            destinations::lock_for_deletion(
                &mut self.transaction,
                &Vec::from_iter(extra.iter().map(|stored| stored.id)),
            )
            .await?;
        }
        for Stored { id, entry, .. } in extra {
            self.leftovers.extend(destinations::delete_in(&mut self.transaction, self.admin, id).await?);
            self.note("destinations", &entry.name, ConfigAction::Prune, Vec::new());
        }
        Ok(())
    }

    async fn save_destination(
        &mut self,
        entry: DestinationConfig,
        before: Option<Stored<DestinationConfig, Receiver>>,
    ) -> Result<()> {
        let mut fields = difference(before.as_ref().map(|before| &before.entry), &entry);
        let DestinationConfig { name, receiver: config, route, matching, .. } = entry;
        let id = before.as_ref().map(|before| before.id);
        let before = before.map(|before| Referenced { receiver: before.more, config: before.entry.receiver });
        let receiver = resolve(&config, &self.secrets.remove(&name).unwrap_or_default(), before.as_ref())?;
        fields.extend(before.iter().flat_map(|before| changed_secrets(before, &config, &receiver)));
        if !self.differs_in("destinations", &name, id.is_some(), fields) {
            return Ok(());
        }
        let id = match id.zip(before) {
            None => {
                destinations::insert(
                    &mut self.transaction,
                    self.keys,
                    self.admin,
                    &DestinationSpec { name, receiver, route, matching },
                )
                .await?
            }
            Some((id, before)) => {
                let receiver = (json!(receiver) != json!(before.receiver)).then_some(receiver);
                let change = destinations::Change { receiver, route: Some(route), matching: Some(matching) };
                self.leftovers
                    .extend(destinations::change_in(&mut self.transaction, self.keys, self.admin, id, change).await?);
                id
            }
        };
        let remember = sqlx::query!("UPDATE destinations SET applied_as = $2 WHERE id = $1", id, json!(config));
        Ok(remember.execute(&mut *self.transaction).await.map(drop)?)
    }
}
