//! `knight stats`.

use clap::Args;
use knight_solver::proto::GetCacheStatsRequest;

use crate::cli::{
    client::ClientArgs,
    failure::{Exit, Result},
    output::Output,
};

#[derive(Args, Debug)]
#[command(after_help = "Examples:\n  knight stats --server http://127.0.0.1:50051")]
pub(crate) struct StatsArgs {
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    client: ClientArgs,
}

impl StatsArgs {
    pub(crate) async fn run(self) -> Result<Exit> {
        let stats = self
            .client
            .connect()
            .await?
            .get_cache_stats(GetCacheStatsRequest {})
            .await?
            .into_inner();
        let counters = [
            ("hits", stats.hits),
            ("misses", stats.misses),
            ("searches", stats.searches),
            ("evictions", stats.evictions),
            ("entries", stats.entries),
            ("bytes", stats.bytes),
            ("capacity_bytes", stats.capacity_bytes),
            ("answer_hits", stats.answer_hits),
            ("answer_misses", stats.answer_misses),
        ];
        Output::new().answer(match self.json {
            true => serde_json::Value::from_iter(counters).to_string(),
            false => counters.map(|(name, count)| format!("{name:<15} {count}")).join("\n"),
        })?;
        Ok(Exit::Answered)
    }
}
