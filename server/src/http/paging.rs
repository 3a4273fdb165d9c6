use std::future::{Ready, ready};
use std::str::FromStr;

use actix_web::dev::Payload;
use actix_web::web::Json;
use actix_web::{FromRequest, HttpRequest};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use sqlx::{Encode, PgExecutor, Postgres, QueryBuilder, Type, types};
use unstick_core::api::{Page, RangedPage};
use utoipa::IntoParams;
use uuid::Uuid;

use super::{Error, Result, input};

const MAX_LIMIT: u32 = 1000;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Paging {
    /// The `next` of the page before.
    cursor: Option<String>,
    #[param(minimum = 1, maximum = 1000, default = 100)]
    limit: Option<u32>,
}

impl FromRequest for Paging {
    type Error = Error;
    type Future = Ready<Result<Self>>;

    fn from_request(request: &HttpRequest, _: &mut Payload) -> Self::Future {
        ready(input::query::<Self>(request, |name| Self::NAMES.contains(&name)).and_then(|paging| {
            match (1..=MAX_LIMIT as usize).contains(&paging.limit()) {
                true => Ok(paging),
                false => Err(Error::malformed(format!("query parameter limit: expected 1 to {MAX_LIMIT}"))),
            }
        }))
    }
}

impl Paging {
    pub const NAMES: [&str; 2] = ["cursor", "limit"];

    pub fn limit(&self) -> usize {
        self.limit.unwrap_or(100) as usize
    }

    /// For a list that has no id to go by, the cursor counts the items passed.
    pub fn offset(&self) -> Result<usize> {
        Ok(self.cursor::<u32>()?.unwrap_or(0) as usize)
    }

    /// `items` begin at the offset, and go on past the page if there is more.
    pub fn by_offset<T>(&self, mut items: Vec<T>) -> Result<Json<Page<T>>> {
        let next = (items.len() > self.limit()).then_some(self.offset()? + self.limit());
        items.truncate(self.limit());
        Ok(Json(Page { items, next: next.map(|offset| offset.to_string()) }))
    }

    /// A page of a list that is in memory whole.
    pub fn of_all<T>(&self, mut items: Vec<T>) -> Result<Json<Page<T>>> {
        self.by_offset(items.split_off(self.offset()?.min(items.len())))
    }

    pub fn of_range<T>(&self, all: RangedPage<T>) -> Result<RangedPage<T>> {
        let Page { items, next } = self.of_all(all.items)?.0;
        Ok(RangedPage { items, next, since: all.since, until: all.until })
    }

    fn cursor<C: FromStr>(&self) -> Result<Option<C>> {
        let parse = |text: &str| {
            text.parse().map_err(|_| Error::malformed("query parameter cursor: expected the next of an earlier page"))
        };
        self.cursor.as_deref().map(parse).transpose()
    }
}

/// A query whose rows are built as JSON in SQL, in the shape that the API gives them.
pub struct Listing {
    query: QueryBuilder<Postgres>,
    id: &'static str,
}

impl Listing {
    /// `item` is a JSON expression, and `id` the column by which the newest come first.
    pub fn new(item: &'static str, from: &'static str, id: &'static str) -> Self {
        Self { query: QueryBuilder::new(format!("SELECT {item}, {id}::text FROM {from} WHERE true")), id }
    }

    /// Adds a condition such as `cause =`, if there is a value for it.
    pub fn filter<'v>(
        mut self,
        condition: &'static str,
        value: Option<impl Encode<'v, Postgres> + Type<Postgres>>,
    ) -> Self {
        if let Some(value) = value {
            self.query.push(format!(" AND {condition} ")).push_bind(value);
        }
        self
    }

    /// As [`Self::filter`], with the value in place of each `$`.
    pub fn matching<'v>(
        mut self,
        condition: &'static str,
        value: Option<impl Encode<'v, Postgres> + Type<Postgres> + Clone>,
    ) -> Self {
        let Some(value) = value else { return self };
        self.query.push(" AND (");
        for (index, part) in condition.split('$').enumerate() {
            if index > 0 {
                self.query.push_bind(value.clone());
            }
            self.query.push(part);
        }
        self.query.push(")");
        self
    }

    pub fn only(mut self, condition: Option<&'static str>) -> Self {
        if let Some(condition) = condition {
            self.query.push(format!(" AND {condition}"));
        }
        self
    }

    /// `C` is the type of the id.
    pub async fn page<C, T>(mut self, database: impl PgExecutor<'_>, paging: &Paging) -> Result<Json<Page<T>>>
    where
        C: FromStr + for<'v> Encode<'v, Postgres> + Type<Postgres>,
        T: DeserializeOwned + Send + Unpin + 'static,
    {
        if let Some(cursor) = paging.cursor::<C>()? {
            self.query.push(format!(" AND {} < ", self.id)).push_bind(cursor);
        }
        self.query.push(format!(" ORDER BY {} DESC LIMIT {}", self.id, paging.limit() + 1));
        let mut rows: Vec<(types::Json<T>, String)> = self.query.build_query_as().fetch_all(database).await?;
        let next = (rows.len() > paging.limit()).then(|| rows[paging.limit() - 1].1.clone());
        rows.truncate(paging.limit());
        Ok(Json(Page { items: rows.into_iter().map(|(item, _)| item.0).collect(), next }))
    }

    pub async fn oldest<T>(mut self, database: impl PgExecutor<'_>, count: usize) -> sqlx::Result<Vec<T>>
    where
        T: DeserializeOwned + Send + Unpin + 'static,
    {
        self.query.push(format!(" ORDER BY {} LIMIT {count}", self.id));
        let rows: Vec<types::Json<T>> = self.query.build_query_scalar().fetch_all(database).await?;
        Ok(rows.into_iter().map(|row| row.0).collect())
    }

    pub async fn one<T>(mut self, database: impl PgExecutor<'_>, what: &str, id: Uuid) -> Result<T>
    where
        T: DeserializeOwned + Send + Unpin + 'static,
    {
        self.query.push(format!(" AND {} = ", self.id)).push_bind(id);
        let row: Option<types::Json<T>> = self.query.build_query_scalar().fetch_optional(database).await?;
        row.map(|item| item.0).ok_or_else(|| Error::not_found(format!("no {what} has the id {id}")))
    }
}
